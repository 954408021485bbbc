# Builds a sample's two forms at each optimisation level, or with ONLY=fixed
# just that one. The fixed form must draw no warning.
set -euo pipefail
source=$1 out=$2 levels=$3 headers=$4 link=$5
shift 5

# The CUDA headers take four fifths of a compile, so the samples share them.
mkdir -p "$headers"
: >>"$headers/empty.cu"
key=$({ echo "$*"; "$1" --version; } | cksum | cut -d' ' -f1)
for level in $levels; do
  flags=(-O"$level")
  for side in host device; do
    pch=$headers/$key-O$level-$side.pch
    flock "$pch.lock" bash -c '[ -s "$0" ] || "$@" -o "$0"' "$pch" \
      "$@" -O"$level" --cuda-$side-only -S -Xclang -emit-pch "$headers/empty.cu"
    flags+=(-Xarch_$side "-Wp,-include-pch,$pch")
  done
  [ "${ONLY-}" = fixed ] ||
    "$@" "${flags[@]}" -w "$source" -o "$out.O$level.faulty" $link
  "$@" "${flags[@]}" -Werror -DFIXED "$source" -o "$out.O$level.fixed" $link
done
