#!/usr/bin/env bash
# Builds SmemGuard and shows it at work on a faulty program. Given a build
# folder, it uses that as it is.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$(realpath -m "${1:-$root/build}")
[ $# != 0 ] || "$root/tools/build.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$root/docs/examples/blur.cu" .

compile=("$build/bin/smemguard-clang++" -O2 blur.cu)
toolkit=yes
if ! "${compile[@]}" --cuda-host-only -M >/dev/null 2>&1; then
  toolkit=
  compile+=(-nocudainc -nocudalib -include "$root/test/Inputs/cuda.h")
fi

printf '\n== The program\n'
cat -n blur.cu
printf '\n== What the compiler finds\n'
"${compile[@]}" --cuda-device-only -S -o blur.ptx 2>&1
printf '\n== The sized extern array in the PTX, now in dynamic shared memory\n'
grep '\.shared' blur.ptx
printf "\n== The kernel's shared memory\n"
"${compile[@]}" -w -gline-tables-only --cuda-device-only -emit-llvm -c -o blur.bc
"$build/bin/smemguard" report blur.bc

printf '\n== A run with bounds checks\n'
if [ -z "$toolkit" ]; then
  echo "Skipped: there is no CUDA toolkit."
elif ! nvidia-smi -L >/dev/null 2>&1; then
  echo "Skipped: there is no GPU."
else
  "${compile[@]}" -w -mllvm -smemguard-bounds -o blur
  if ./blur; then
    echo "The fault was not reported." >&2
    exit 1
  fi
fi
