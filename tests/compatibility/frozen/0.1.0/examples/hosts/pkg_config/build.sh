#!/bin/sh
# For an installed tyke that PKG_CONFIG_PATH leads to.
set -eu
sources=$(dirname "$0")/..
${CXX:-c++} -std=c++20 "$sources/direct.cpp" $(pkg-config --cflags tyke) -o direct
${CXX:-c++} -std=c++20 "$sources/loading.cpp" $(pkg-config --cflags --libs tyke-loader) ${LDFLAGS:-} -o loading
