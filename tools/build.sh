#!/usr/bin/env bash
# Installs what is missing and builds into build/. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-deps.sh
[ -f build/CMakeCache.txt ] || set -- -G Ninja "$@"
cmake -S . -B build --log-level=WARNING "$@"
cmake --build build
