#!/usr/bin/env bash
# run.sh FOLDER [FLAG...]: builds the firmware around FOLDER/model.hpp, and runs it there under qemu.
# The flags replace those for a Cortex-M4 with its FPU. `tools/dev firmware` does all this from a model.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$1"
shift
(($#)) || set -- -O2 -mcpu=cortex-m4 -mfloat-abi=hard

if ! type -P arm-none-eabi-g++ qemu-system-arm >/dev/null; then
  echo "install Debian's gcc-arm-none-eabi, libstdc++-arm-none-eabi-newlib, libnewlib-arm-none-eabi and qemu-system-arm" >&2
  exit 2
fi

arm-none-eabi-g++ -std=c++20 "$@" -mthumb -Wall -Wextra -Wno-psabi -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections \
  -I. "-I$here/../../include" "$here/main.cpp" "$here/board.cpp" \
  -nostartfiles --specs=nano.specs -T "$here/mps2.ld" -Wl,--gc-sections -o firmware.elf
arm-none-eabi-size firmware.elf | awk 'NR == 2 { print "flash", $1 + $2; print "static_ram", $2 + $3 }'
qemu-system-arm -M mps2-an386 -icount shift=0 -semihosting -display none -monitor none -serial none -kernel firmware.elf 2>&1
