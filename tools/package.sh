#!/usr/bin/env bash
# Writes dist/tyke-VERSION-linux-x86_64.tar.gz. Use it through `tools/dev package`.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/borrowed.sh

# Saving needs protobuf, and conda-forge has no static one without Abseil.
if [[ ! -x /usr/bin/protoc || ! -x /usr/bin/pkg-config ]] || ! without_environment /usr/bin/pkg-config --exists protobuf-lite; then
  echo "install Debian's libprotobuf-dev, protobuf-compiler and pkg-config, which the program links statically" >&2
  exit 2
fi

build=$PWD/build-package
borrow_headers "$build/borrowed"
ln -sf /usr/bin/protoc /usr/bin/pkg-config "$build/borrowed"
link_flags='-static-libstdc++ -static-libgcc -Wl,-z,pack-relative-relocs'
PATH=$build/borrowed:$PATH without_environment meson setup --reconfigure "$build" --prefix=/ --strip --prefer-static \
  -Ddispatch=true -Dprofile=full -Dauto_features=disabled "-Donnx_protos=$(onnx_protos)" \
  "-Dpkg_config_path=$build/borrowed" "-Dcpp_link_args=$link_flags" >"$build.log" || { cat "$build.log" && exit 1; }
ninja -C "$build" tyke

name=tyke-$("$build/tyke" --version | cut -d' ' -f2)-linux-x86_64
mkdir -p dist
staging=$(mktemp -d dist/.staging-XXXXXX)
trap 'rm -rf "$staging"' EXIT
meson install -C "$build" --no-rebuild --quiet --destdir "$PWD/$staging/$name"
cp LICENSE README.md "$staging/$name"
tar --create --gzip --owner=0 --group=0 --sort=name --file "$staging/archive" -C "$staging" "$name"
mv "$staging/archive" "dist/$name.tar.gz"
echo "dist/$name.tar.gz"
