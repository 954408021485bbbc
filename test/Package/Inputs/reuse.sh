#!/usr/bin/env bash
# reuse.sh BUILD COMPILER ARGUMENTS...
#
# A compiler launcher that takes SmemGuard's objects from another build of the
# same sources, so that a test of how it is built need not compile it again.
set -euo pipefail
build=$1
shift
words=("$@")
for i in "${!words[@]}"; do
  case ${words[i]} in
  -o) output=${words[i + 1]} ;;
  -MF) dependencies=${words[i + 1]} ;;
  esac
done
made=$build/${output#_deps/smemguard-build/}
case $output in
_deps/smemguard-build/*.[pg]ch) touch "$output" ;;
_deps/smemguard-build/*) cp "$made" "$output" ;;
*) exec "$@" ;;
esac
echo "$output:" > "$dependencies"
