#!/usr/bin/env bash
# Writes the archive and the wheel into dist/. Use it through `tools/dev package`; arguments go to the archive's Meson.
set -euo pipefail
cd "$(dirname "$0")/.."

# Neither may link a library of the pinned environment. They compile alike, so ccache has the kernels for the second.
export LDFLAGS='-Wl,-z,pack-relative-relocs' CMAKE_PREFIX_PATH=''
export PKG_CONFIG=$TYKE_DEPS/headers/bin/pkg-config PKG_CONFIG_PATH=$TYKE_DEPS/headers/share/pkgconfig:$TYKE_DEPS/headers/lib/pkgconfig

build=$PWD/build-package
LDFLAGS="$LDFLAGS -static-libstdc++ -static-libgcc" meson setup --reconfigure "$build" --prefix=/ --strip \
  -Ddispatch=true -Dprofile=full -Dauto_features=disabled -Dmessages=false "$@" >"$build.log" ||
  { cat "$build.log" && exit 1; }
ninja -C "$build"

name=tyke-$("$build/tyke" --version | cut -d' ' -f2)-linux-x86_64
mkdir -p dist
staging=$(mktemp -d dist/.staging-XXXXXX)
trap 'rm -rf "$staging"' EXIT
meson install -C "$build" --no-rebuild --quiet --destdir "$PWD/$staging/$name"
cp LICENSE README.md "$staging/$name"
tar --create --gzip --owner=0 --group=0 --sort=name --file "$staging/$name.tar.gz" -C "$staging" "$name"
python -m pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation \
  --config-settings=build-dir=build-wheel --wheel-dir "$staging" .
for file in "$staging"/*.tar.gz "$staging"/*.whl; do
  mv "$file" dist
  echo "dist/${file##*/}"
done
