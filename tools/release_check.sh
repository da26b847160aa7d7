#!/usr/bin/env bash
# What is too slow for every change: hours on two cores. Use it through `tools/dev release-check [STAGE...]`.
# Each stage that needs its own build leaves it in build-NAME.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

stages=(headers compatibility graphs models sizes address thread clang sse2 avx2 no_simd avx512 aarch64 fuzz)
clang="ccache $TYKE_DEPS/clang/bin/clang++"
fuzzers=(model npy config)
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

onnx_protos() { python -c 'import onnx; print(onnx.__path__[0])'; }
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

# RE2 and the image libraries are not built for the target, so their operators are left out.
stage_aarch64() {
  local name protos borrowed=$PWD/build-aarch64/borrowed
  if ! type -P aarch64-linux-gnu-g++ qemu-aarch64 /usr/bin/protoc >/dev/null; then
    echo "install Debian's g++-aarch64-linux-gnu, qemu-user, pkg-config, protobuf-compiler and libprotobuf-dev:arm64" >&2
    return 1
  fi
  protos=$(onnx_protos)
  # The rest of the environment is for this CPU, and would hide the target's protobuf.
  mkdir -p "$borrowed" build-aarch64/emulated/tests
  ln -sfn "$TYKE_DEPS"/build/include/{xsimd,doctest,xtensor,xtl,nlohmann,CLI} "$borrowed"
  for name in xsimd doctest xtensor nlohmann_json CLI11; do
    printf 'Name: %s\nDescription: headers\nVersion: %s\nCflags: -I%s\n' \
      "$name" "$(pkg-config --modversion "$name")" "$borrowed" >"$borrowed/$name.pc"
  done
  ln -sf /usr/bin/protoc "$borrowed"
  PATH=$borrowed:$PATH LDFLAGS='' PKG_CONFIG_PATH='' CMAKE_PREFIX_PATH='' configure aarch64 --cross-file tools/aarch64.ini \
    -Dauto_features=disabled "-Donnx_protos=$protos" "-Dpkg_config_path=$borrowed" &&
    build tests/serve || return
  printf '#!/bin/sh\nexec qemu-aarch64 "%s"\n' "$TYKE_BUILD/tests/serve" >build-aarch64/emulated/tests/serve
  chmod +x build-aarch64/emulated/tests/serve
  TYKE_BUILD=build-aarch64/emulated python_tests "${conformance[@]}" -k 'not regex and not image_decoder and not ImageDecoder' &&
    ninja --quiet -C build tyke tests/serve &&
    TYKE_BUILD=build CXX=aarch64-linux-gnu-g++ python_tests tests/structure/test_compile.py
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
