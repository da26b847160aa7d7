#!/bin/sh
# usage: build.sh TYKE_CHECKOUT XSIMD_INCLUDE
set -eu
sources=$(dirname "$0")/..
${CXX:-c++} -std=c++20 -I"$1/include" -isystem "$2" "$sources/direct.cpp" -o direct
${CXX:-c++} -std=c++20 -I"$1/include" -isystem "$2" -DTYKE_OPS=Add,Relu -DTYKE_TYPES=float "$sources/selected.cpp" -o selected
${CXX:-c++} -std=c++20 -I"$1/include" -isystem "$2" -DTYKE_OPS=Conv,Relu,MaxPool,Flatten,Gemm,Softmax -DTYKE_TYPES=float \
  "$sources/running.cpp" -o running
