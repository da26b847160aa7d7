#!/usr/bin/env bash
# What is too slow for every change: hours on two cores. Use it through `tools/dev release-check [STAGE...]`.
# Each stage that needs its own build leaves it in build-NAME.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
source tools/borrowed.sh
source tools/deps/install.sh
root=$PWD deps=$TYKE_DEPS

stages=(headers compatibility graphs models sizes address thread clang sse2 avx2 no_simd avx512 package libcxx aarch64 windows wasm fuzz)
clang="ccache $TYKE_DEPS/clang/bin/clang++"
fuzzers=(model reader npy config)
conformance=(tests/python/operators/test_{conformance,sweep}.py)
export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1:allocator_may_return_null=1

# configure NAME OPTION...: sets up a build of the full profile, and points the tests at it.
configure() {
  local log
  export TYKE_BUILD=$PWD/build-$1
  shift
  log=$(meson setup --reconfigure "$TYKE_BUILD" -Dprofile=full -Dwerror=true "$@" 2>&1) || ! echo "$log"
}

build() { ninja --quiet -C "$TYKE_BUILD" "$@"; }
python_tests() { pytest --quiet --numprocesses=auto --dist=worksteal "$@"; }
conforms() { build tests/serve tests/unit_tests && "$TYKE_BUILD/tests/unit_tests" && python_tests "${conformance[@]}"; }

stage_headers() { python_tests -m release tests/structure; }
stage_compatibility() { python_tests -m release tests/compatibility; }
stage_graphs() {
  ninja -C build tyke tests/serve && TYKE_BUILD=build python_tests tests/python/graphs/test_random_graphs.py --seeds=0-4999 &&
    TYKE_BUILD=build python_tests -m release tests/python
}
stage_models() { ninja -C build tyke tests/serve examples/text/{embed,generate} && TYKE_BUILD=build pytest --quiet -m models; }
stage_sizes() { tools/dev sizes; }

# Sanitizers and fuzzers

# The tests and the fuzzers share this build.
configure_address() {
  CXX=$clang configure address -Db_sanitize=address,undefined -Db_lundef=false -Db_ndebug=false -Doptimization=1 \
    "-Dcpp_args=-fsanitize=fuzzer-no-link -gline-tables-only"
}

# fuzz FLAG...: an input that fails is left in build-address, and the fuzzer repeats it if given its path.
fuzz() {
  local name corpus=$TYKE_BUILD/corpus
  build "${fuzzers[@]/#/tests/fuzz_}" && python tests/fuzz/write_seeds.py "$corpus" || return
  for name in "${fuzzers[@]}"; do
    "$TYKE_BUILD/tests/fuzz_$name" "$corpus/$name" "-artifact_prefix=$TYKE_BUILD/" -max_len=8192 -timeout=30 \
      -verbosity=0 -print_final_stats=1 "$@" || return
  done
}

stage_address() {
  configure_address && build tyke tests/serve tests/unit_tests && "$TYKE_BUILD/tests/unit_tests" && python_tests tests/python
}
stage_fuzz() { configure_address && fuzz "-max_total_time=${TYKE_FUZZ_SECONDS:-1200}"; }

# The part of `address` and `fuzz` that CI has time for.
stage_quick() {
  configure_address && build tests/serve "${fuzzers[@]/#/tests/fuzz_}" && fuzz -seed=1 -runs=10000 &&
    python_tests tests/python/operators/test_{conformance,control_refusals,movement_refusals}.py tests/python/limits/test_convolution_limits.py
}

# The sanitizer makes g++ warn of faults that are not there. It also changes the layout of protobuf's messages, so
# the installed ONNX library does not fit.
stage_thread() {
  configure thread -Db_sanitize=thread -Doptimization=1 -Dwerror=false "-Donnx_protos=$(onnx_protos)" &&
    build tests/serve tests/unit_tests &&
    "$TYKE_BUILD/tests/unit_tests" --test-case='*thread*' && python_tests tests/python/limits/test_{threads,time_limit}.py
}

# Compilers and instruction sets

cpu_has() { c++ -march=native -dM -E -xc++ /dev/null | grep "__$1__" >/dev/null; }

# A build for a CPU that this one is not is only compiled.
for_cpu() {
  local name=$1 feature=$2 flags=$3
  configure "$name" "-Dcpp_args=$flags" || return
  if cpu_has "$feature"; then conforms; else build tests/serve && echo "$name: compiled, but this CPU cannot run it"; fi
}

stage_clang() { CXX=$clang configure clang && build tyke && conforms; }
stage_sse2() { for_cpu sse2 SSE2 -march=x86-64; }
stage_avx2() { for_cpu avx2 AVX2 -march=x86-64-v3; }
stage_avx512() { for_cpu avx512 AVX512BW -march=x86-64-v4; }
stage_no_simd() { configure no_simd -Dcpp_args=-DTYKE_NO_SIMD && conforms; }

stage_package() {
  local isa
  tools/dev package && need torch torch-python && python_tests -m package tests/structure tests/drop_in &&
    ninja --quiet -C build-package tests/serve || return
  export TYKE_BUILD=$PWD/build-package
  for isa in sse2:SSE2 avx2:AVX2 avx512:AVX512BW avx512vnni:AVX512VNNI; do
    cpu_has "${isa#*:}" || { echo "this CPU cannot run ${isa%:*}" && continue; }
    TYKE_ISA=${isa%:*} conforms_through "'$TYKE_BUILD/tests/serve'" "${conformance[@]}" || return
  done
}

# Other systems. Their builds have neither RE2 nor the image libraries.

# require PACKAGES PROGRAM...
require() {
  local packages=$1
  shift
  type -P "$@" >/dev/null || ! echo "install Debian's $packages" >&2
}

# configure_alone NAME OPTION...: a build with xsimd and nothing else.
configure_alone() {
  local name=$1 borrowed=$PWD/build-$1/borrowed
  shift
  borrow_headers "$borrowed"
  without_environment configure "$name" -Dauto_features=disabled -Dmessages=false "-Dpkg_config_path=$borrowed" "$@"
}

# conforms_through COMMAND TEST...: runs the tests on the server that the shell command starts.
conforms_through() {
  local wrapped=$TYKE_BUILD/wrapped
  mkdir -p "$wrapped/tests"
  printf '#!/bin/sh\nexec %s\n' "$1" >"$wrapped/tests/serve"
  chmod +x "$wrapped/tests/serve"
  shift
  TYKE_BUILD=$wrapped python_tests "$@" -k 'not regex and not image_decoder and not ImageDecoder'
}

# This one also has the newest xsimd.
stage_libcxx() {
  require "clang-22, libc++-22-dev and libc++abi-22-dev" clang++-22 && need xsimd &&
    CXX="ccache clang++-22" configure_alone libcxx "-Dcpp_args=-stdlib=libc++ -isystem $TYKE_DEPS/xsimd/include" \
      "-Dcpp_link_args=-stdlib=libc++ -static-libstdc++" &&
    rm "$TYKE_BUILD/borrowed/xsimd" && build tests/serve && conforms_through "'$TYKE_BUILD/tests/serve'" "${conformance[@]}"
}

stage_aarch64() {
  local cpu
  require "g++-aarch64-linux-gnu and qemu-user" aarch64-linux-gnu-g++ qemu-aarch64 || return
  export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
  for cpu in armv8-a armv8.2-a+dotprod; do
    configure_alone "$cpu" --cross-file tools/aarch64.ini "-Dcpp_args=-Wno-psabi -march=$cpu" && build tests/serve &&
      conforms_through "qemu-aarch64 '$TYKE_BUILD/tests/serve'" "${conformance[@]}" || return
  done
  ninja --quiet -C build tyke tests/serve &&
    TYKE_BUILD=build CXX=aarch64-linux-gnu-g++ python_tests tests/structure/test_compile{,d_kernels}.py
}

stage_windows() {
  require "g++-mingw-w64-x86-64-posix, wine and wine64" x86_64-w64-mingw32-g++-posix wine || return
  export WINEPREFIX=$PWD/build-windows/wine WINEDEBUG=-all
  configure_alone windows --cross-file tools/mingw.ini && build tests/serve.exe && wineboot --init &&
    conforms_through "wine '$TYKE_BUILD/tests/serve.exe'" "${conformance[@]}" \
      tests/python/limits/test_threads.py::test_a_network_gives_the_same_bits &&
    python_tests -m windows tests/structure
}

stage_wasm() {
  require chromium chromium && need wasm || return
  export PATH=$PATH:$TYKE_DEPS/wasm/bin
  configure_alone wasm --cross-file tools/wasm.ini && build tests/serve.js &&
    conforms_through "node '$TYKE_BUILD/tests/serve.js'" "${conformance[@]}" && python_tests -m wasm tests/structure &&
    python benchmarks/wasm_simd.py
}

for stage in "$@"; do
  if [[ $(type -t "stage_$stage") != function ]]; then
    echo "no stage is called $stage; there are: ${stages[*]} quick" >&2
    exit 2
  fi
done
(($# == 0)) || stages=("$@")

failed=()
for stage in "${stages[@]}"; do
  echo "=== $stage"
  ("stage_$stage") || failed+=("$stage")
done
((${#failed[@]} == 0)) || echo "failed: ${failed[*]}"
echo "$((${#stages[@]} - ${#failed[@]})) passed, ${#failed[@]} failed"
((${#failed[@]} == 0))
