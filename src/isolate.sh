#!/bin/sh
# usage: isolate.sh OUTPUT SYMBOL LINKER OBJCOPY ARCHIVE...
#
# Merges the archives into one object in which only SYMBOL is visible. The final link would otherwise keep one copy of
# each inline function, and a copy compiled for AVX-512 could end up serving a CPU that lacks it.
set -eu
output=$1 symbol=$2 linker=$3 objcopy=$4
shift 4
trap 'rm -f "$output.part"' EXIT
"$linker" --relocatable --force-group-allocation --unique --whole-archive "$@" -o "$output.part"
"$objcopy" --keep-global-symbol="$symbol" "$output.part" "$output"
