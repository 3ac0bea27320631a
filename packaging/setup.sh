# shellcheck shell=bash
# Installs packages and builds perfscope, for the scripts that source this file.
# Everything goes to standard error, so that perfscope's own output stays clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

is_installed() {
  local name
  for name in ${1//|/ }; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] && return
  done
  return 1
}

# install_packages GROUP...
install_packages() {
  local group package missing=() as_root=()
  while read -r group package; do
    if [[ " $* " == *" $group "* ]] && ! is_installed "$package"; then
      missing+=("$package")
    fi
  done <"$root/packaging/packages"
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}"
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Install those packages, then build with cmake."
    return 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get satisfy -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
} >&2 </dev/null

# build FOLDER [CMAKE_OPTION...]
build() {
  local folder=$root/$1
  shift
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$folder" --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@"
  CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 cmake --build "$folder" --parallel "$(nproc)"
} >&2 </dev/null
