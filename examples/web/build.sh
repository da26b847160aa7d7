#!/bin/sh
# usage: build.sh XSIMD_INCLUDE FOLDER
# Writes the page into FOLDER. Serve that, as with `python -m http.server`. It needs Emscripten.
set -eu
here=$(dirname "$0")
mkdir -p "$2"
em++ -std=c++20 -Os -msimd128 -I"$here/../../include" -isystem "$1" \
  -DTYKE_OPS=Conv,Relu,MaxPool,Flatten,Gemm,Softmax -DTYKE_TYPES=float -c "$here/classify.cpp" -o "$2/classify.o"
# From -O2 on, linking calls Binaryen, and conda-forge's is too old for its Emscripten.
em++ -O1 "$2/classify.o" -lembind -sASSERTIONS=1 -sEXPORT_ES6 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -o "$2/classify.js"
rm "$2/classify.o"
cp "$here/index.html" "$here/../demo/digits.onnx" "$2"
