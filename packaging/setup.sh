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

# configure FOLDER [CMAKE_OPTION...]
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${@:2}"
} >&2 </dev/null

# compile FOLDER TARGET...
compile() {
  CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 cmake --build "$root/$1" -j "$(nproc)" --target "${@:2}"
} >&2 </dev/null

# build [CMAKE_OPTION...]
build() {
  configure build "$@"
  compile build all
}

# Clang would take the distribution's standard library, which may be older than GCC's.
clang_library_option() {
  echo "--gcc-install-dir=$(dirname "$(realpath "$(c++ -print-libgcc-file-name)")")"
}

# build_sanitized address|thread TARGET...
build_sanitized() {
  export LSAN_OPTIONS=suppressions=$root/tests/leaks.supp:print_suppressions=0
  configure "build-$1" -DPERFSCOPE_SANITIZE="$1" -DCMAKE_CXX_COMPILER=clang++-22 \
    -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="$(clang_library_option) -gline-tables-only -Wno-deprecated-declarations"
  compile "build-$1" "${@:2}"
}
