# shellcheck shell=bash
# For builds that must not see the pinned environment, whose libraries are shared ones for this system alone.

# borrow_headers FOLDER: links the header-only packages into FOLDER, with a pkg-config file for each.
borrow_headers() {
  local folder=$1 name
  mkdir -p "$folder"
  ln -sfn "$TYKE_DEPS"/build/include/{xsimd,doctest,xtensor,xtl,nlohmann,CLI,indicators} "$folder"
  for name in xsimd doctest xtensor nlohmann_json CLI11 indicators; do
    printf 'Name: %s\nDescription: headers\nVersion: %s\nCflags: -I%s\n' \
      "$name" "$(pkg-config --modversion "$name")" "$folder" >"$folder/$name.pc"
  done
}

# without_environment COMMAND...
without_environment() { LDFLAGS='' PKG_CONFIG_PATH='' CMAKE_PREFIX_PATH='' "$@"; }

onnx_protos() { python -c 'import onnx; print(onnx.__path__[0])'; }
