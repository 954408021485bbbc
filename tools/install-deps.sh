#!/usr/bin/env bash
# Installs what building and testing need and this Debian or Ubuntu machine
# lacks, and any further packages named as arguments. A CUDA toolkit is optional
# and is not installed.
set -euo pipefail

major=22
packages=(
  ca-certificates ccache cmake g++ git make ninja-build python3
  clang-$major libclang-$major-dev libclang-rt-$major-dev clang-tools-$major
  llvm-$major-dev llvm-$major-tools zlib1g-dev "$@"
)

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu: install the like of ${packages[*]}" >&2
  exit 0
fi
missing=()
for package in "${packages[@]}"; do
  [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
    missing+=("$package")
done
[ ${#missing[@]} != 0 ] || exit 0

sudo=()
[ "$(id -u)" = 0 ] || sudo=(sudo)
install() {
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "$@"
}

echo "Installing ${missing[*]}"
# One source that cannot be reached need not stop the others from serving.
"${sudo[@]}" apt-get -q update || true
if [ -z "$(apt-cache madison clang-$major)" ]; then
  release=$(. /etc/os-release && echo "${UBUNTU_CODENAME:-$VERSION_CODENAME}")
  echo "The archive of $release lacks LLVM $major: adding LLVM's own, apt.llvm.org"
  install ca-certificates curl
  key=/usr/share/keyrings/apt.llvm.org.asc
  "${sudo[@]}" curl -fsSL https://apt.llvm.org/llvm-snapshot.gpg.key -o $key
  echo "deb [signed-by=$key] https://apt.llvm.org/$release/" \
    "llvm-toolchain-$release-$major main" |
    "${sudo[@]}" tee /etc/apt/sources.list.d/llvm-$major.list
  "${sudo[@]}" apt-get -q update
fi
install "${missing[@]}"
