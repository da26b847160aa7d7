#!/usr/bin/env bash
# What is too slow for every change: hours on two cores. Use it through `tools/dev release-check [STAGE...]`.
# Each stage that needs its own build leaves it in build-STAGE.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

stages=(headers models sizes address thread clang sse2 avx2 no_simd avx512 aarch64 fuzz)
conformance=(tests/python/test_conformance.py tests/python/test_reported.py)

# variant STAGE OPTION...: builds the full profile with these Meson options.
variant() {
  export TYKE_BUILD=$PWD/build-$1
  shift
  meson setup --reconfigure "$TYKE_BUILD" -Dprofile=full -Dwerror=true "$@" >/dev/null &&
    ninja -C "$TYKE_BUILD" tyke tests/serve tests/unit_tests
}

python_tests() { pytest --quiet --numprocesses=auto --dist=worksteal "$@"; }
conforms() { "$TYKE_BUILD/tests/unit_tests" && python_tests "${conformance[@]}"; }
cpu_has() { c++ -march=native -dM -E -xc++ /dev/null | grep "__$1__" >/dev/null; }

# A build for a CPU that this one is not is only compiled.
for_cpu() {
  local stage=$1 feature=$2 flags=$3
  variant "$stage" "-Dcpp_args=$flags" || return
  if cpu_has "$feature"; then conforms; else echo "$stage: compiled, but this CPU cannot run it"; fi
}

stage_headers() { python_tests -m release tests/structure; }
stage_models() { ninja -C build tyke tests/serve examples/text/{embed,generate} && TYKE_BUILD=build pytest --quiet -m models; }
stage_sizes() { tools/dev sizes; }

# Sanitizers make g++ warn of faults that are not there, so these two builds allow warnings.
stage_address() {
  export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 ASAN_OPTIONS=allocator_may_return_null=1
  variant address -Db_sanitize=address,undefined -Doptimization=1 -Db_ndebug=false -Dwerror=false &&
    "$TYKE_BUILD/tests/unit_tests" && python_tests tests/python
}
stage_thread() {
  export TSAN_OPTIONS=halt_on_error=1:allocator_may_return_null=1
  variant thread -Db_sanitize=thread -Doptimization=1 -Dwerror=false && conforms
}

stage_clang() { CXX=$TYKE_DEPS/clang/bin/clang++ variant clang && conforms; }
stage_sse2() { for_cpu sse2 SSE2 -march=x86-64; }
stage_avx2() { for_cpu avx2 AVX2 -march=x86-64-v3; }
stage_avx512() { for_cpu avx512 AVX512BW -march=x86-64-v4; }
stage_no_simd() { variant no_simd -Dcpp_args=-DTYKE_NO_SIMD && conforms; }

# There is no protobuf for the target, so this compiles every kernel and runs the unit tests that need no loader.
stage_aarch64() {
  if ! type -P aarch64-linux-gnu-g++ qemu-aarch64 >/dev/null; then
    echo "install g++-aarch64-linux-gnu and qemu-user" >&2
    return 1
  fi
  local units shards compile
  compile=(aarch64-linux-gnu-g++ -std=c++20 -O2 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
    -Iinclude -idirafter "$TYKE_DEPS/build/include")
  mapfile -t units < <(grep -LE '"tyke/io/|builtin_kernels' tests/unit/*.cpp)
  mkdir -p build-aarch64
  while read -ra shards; do
    "${compile[@]}" -DTYKE_PROFILE=full "${shards[@]/#/-DTYKE_SHARD_}" -c src/shard.cpp -o build-aarch64/shard.o || return
  done <src/families.txt
  "${compile[@]}" -static -pthread "${units[@]}" -o build-aarch64/unit_tests && qemu-aarch64 build-aarch64/unit_tests
}

# Each fuzzer runs for TYKE_FUZZ_SECONDS. An input that fails is left in build-fuzz.
stage_fuzz() {
  local name targets=(model npy config)
  export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 ASAN_OPTIONS=allocator_may_return_null=1
  CXX=$TYKE_DEPS/clang/bin/clang++ meson setup --reconfigure build-fuzz -Dprofile=full -Doptimization=1 -Db_ndebug=false \
    -Db_sanitize=address,undefined -Db_lundef=false -Dcpp_args=-fsanitize=fuzzer-no-link >/dev/null &&
    ninja -C build-fuzz "${targets[@]/#/tests/fuzz_}" && python tests/fuzz/write_seeds.py build-fuzz/corpus || return
  for name in "${targets[@]}"; do
    "build-fuzz/tests/fuzz_$name" "build-fuzz/corpus/$name" -artifact_prefix=build-fuzz/ -max_len=8192 -timeout=30 \
      "-max_total_time=${TYKE_FUZZ_SECONDS:-1200}" || return
  done
}

for stage in "$@"; do
  if [[ $(type -t "stage_$stage") != function ]]; then
    echo "no stage is called $stage; there are: ${stages[*]}" >&2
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
