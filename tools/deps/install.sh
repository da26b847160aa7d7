# shellcheck shell=bash
# Installs the pinned packages of this folder into $deps. Sourced by tools/dev.
#
# $deps/NAME.installed is a copy of the list that was installed. An environment without that file was made by
# someone else, and is used as it is.

say() { echo "tools/dev: $*" >&2; }
die() {
  say "$@"
  exit 2
}

fetch_micromamba() {
  local platform
  case "$(uname -s)-$(uname -m)" in
    Linux-x86_64) platform=linux-64 ;;
    Linux-aarch64) platform=linux-aarch64 ;;
    Darwin-x86_64) platform=osx-64 ;;
    Darwin-arm64) platform=osx-arm64 ;;
    *) die "install micromamba, mamba or conda first" ;;
  esac
  local releases=${TYKE_MICROMAMBA_RELEASE:-https://github.com/mamba-org/micromamba-releases/releases/latest/download}
  say "downloading $releases/micromamba-$platform"
  curl --fail --silent --show-error --location --output "$deps/micromamba.part" "$releases/micromamba-$platform" ||
    die "could not download micromamba: install it, mamba or conda, and try again"
  chmod +x "$deps/micromamba.part"
  mv "$deps/micromamba.part" "$deps/micromamba"
}

# Prints the path of a package manager.
package_manager() {
  local name
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  [[ -x $deps/micromamba ]] || fetch_micromamba
  echo "$deps/micromamba"
}

is_foreign() { [[ -d $deps/$1 && ! -e $deps/$1.installed ]]; }
is_current() { cmp -s "$root/tools/deps/$1.txt" "$deps/$1.installed"; }

install_environment() {
  local name=$1 manager
  if is_foreign "$name" || is_current "$name"; then return; fi
  manager=$(package_manager)
  say "installing tools/deps/$name.txt into $deps/$name"
  : >"$deps/$name.installed"
  rm -rf "${deps:?}/$name"
  rm -f "$deps/$name-python.installed"
  [[ $name != build ]] || rm -f "$deps/python.installed"
  "$manager" create --yes --quiet --prefix "$deps/$name" --override-channels --channel conda-forge \
    --file "$root/tools/deps/$name.txt" >&2
  cp "$root/tools/deps/$name.txt" "$deps/$name.installed"
}

# install_python_packages LIST ENVIRONMENT
install_python_packages() {
  local name=$1 environment=$2
  if is_foreign "$environment" || is_current "$name"; then return; fi
  say "installing tools/deps/$name.txt into $deps/$environment"
  "$deps/$environment/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
    --requirement "$root/tools/deps/$name.txt" >&2
  cp "$root/tools/deps/$name.txt" "$deps/$name.installed"
}

# Unpacks PyPI packages into a folder of their own, without what they depend on.
unpack_python_packages() {
  local name=$1
  if is_foreign "$name" || is_current "$name"; then return; fi
  say "unpacking tools/deps/$name.txt into $deps/$name"
  : >"$deps/$name.installed"
  rm -rf "${deps:?}/$name"
  "$deps/build/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore --no-deps \
    --no-compile --target "$deps/$name" --requirement "$root/tools/deps/$name.txt" >&2
  cp "$root/tools/deps/$name.txt" "$deps/$name.installed"
}

# need LIST...: makes sure that each of these lists is installed. `python` goes into `build`, and `NAME-python` into NAME.
need() {
  local name
  {
    if type -P flock >/dev/null; then flock 9; fi
    for name in "$@"; do
      case $name in
        python)
          install_python_packages python build
          is_foreign build || unpack_python_packages older-onnx
          ;;
        openvino) unpack_python_packages openvino ;;
        *-python) install_python_packages "$name" "${name%-python}" ;;
        *) install_environment "$name" ;;
      esac
    done
  } 9<"$deps"
}
