#!/usr/bin/env bash
# Builds SmemGuard and shows it at work on an overrun and on a race. Given a
# build folder, it uses that as it is.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$(realpath -m "${1:-$root/build}")
[ $# != 0 ] || "$root/tools/build.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$root"/docs/examples/{blur,rotate}.cu .

compile=("$build/bin/smemguard-clang++" -O2)
toolkit=yes
if ! "${compile[@]}" blur.cu --cuda-host-only -M >/dev/null 2>&1; then
  toolkit=
  compile+=(-nocudainc -nocudalib -include "$root/test/Inputs/cuda.h")
fi

show() {
  printf '\n== %s\n' "$2"
  cat -n "$1.cu"
  printf '\n== What the compiler finds\n'
  "${compile[@]}" "$1.cu" --cuda-device-only -S -o "$1.ptx" 2>&1
}

run() {
  printf '\n== A run with %s\n' "$2"
  if [ -z "$toolkit" ]; then
    echo "Skipped: there is no CUDA toolkit."
  elif ! nvidia-smi -L >/dev/null 2>&1; then
    echo "Skipped: there is no GPU."
  else
    "${compile[@]}" "$1.cu" -w -mllvm "$2" -o "$1"
    if "./$1"; then
      echo "The fault was not reported." >&2
      exit 1
    fi
  fi
}

show blur "An overrun"
printf '\n== The sized extern array in the PTX, now in dynamic shared memory\n'
grep '\.shared' blur.ptx
printf "\n== The kernel's shared memory\n"
"${compile[@]}" blur.cu -w -gline-tables-only --cuda-device-only -emit-llvm -c -o blur.bc
"$build/bin/smemguard" report blur.bc
run blur -smemguard-bounds

show rotate "A race"
run rotate -smemguard-races
