# shellcheck shell=bash
# Unpacks Kokkos from Debian unstable into a private prefix. Nothing from unstable is installed.
# The variable `architecture`, if set, names another one than this machine's, such as arm64.

readonly keyring=/usr/share/keyrings/debian-archive-keyring.gpg
readonly bring_your_own="Install Kokkos 4.5 or newer and set Kokkos_ROOT to its prefix"

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands these fields
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$2 !~ /-/ && $1 ~ /debian/ && !found++ { print $1 }'
}

# unstable_apt STATE_FOLDER PROGRAM ARGUMENT...
unstable_apt() {
  local wanted=${architecture:-$(dpkg --print-architecture)}
  "$2" -o "APT::Architecture=$wanted" -o "APT::Architectures=$wanted" -o Dir::State::status=/dev/null \
    -o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1/cache" \
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none "${@:3}"
}

# download_from_unstable FOLDER PACKAGE...: the packages, their Kokkos libraries and the C runtime.
download_from_unstable() {
  local folder=$1 mirror dependencies
  shift
  [[ -f $keyring ]] || fail "no Kokkos found, and this is not Debian. $bring_your_own."
  mirror=${LONGSTRIDE_DEBIAN_MIRROR:-$(debian_mirror)}
  [[ -n $mirror ]] || fail "apt names no Debian mirror: set LONGSTRIDE_DEBIAN_MIRROR. Or: $bring_your_own."

  mkdir -p "$folder/lists/partial" "$folder/cache/archives/partial"
  echo "deb [signed-by=$keyring] $mirror sid main" >"$folder/sources.list"
  unstable_apt "$folder" apt-get update -qq --error-on=any >&2 ||
    fail "cannot read Debian unstable's package list. $bring_your_own."
  mapfile -t dependencies < <(unstable_apt "$folder" apt-cache depends "$@" |
    awk '$1 == "Depends:" && $2 ~ /kokkos/ { print $2 }' | sort -u)
  (cd "$folder" && unstable_apt "$folder" apt-get download -qq "$@" "${dependencies[@]}" \
    libc6 libstdc++6 libgomp1 libgcc-s1 >&2) || fail "cannot download $*. $bring_your_own."
}

# The libraries need a newer C runtime than stable's, so executables load the unpacked one.
write_toolchain() {
  local prefix=$1 libraries=$2 loader
  loader=$(find "$libraries" -maxdepth 1 -name 'ld-linux*' -print -quit)
  cat >"$prefix/toolchain.cmake" <<TOOLCHAIN
list(PREPEND CMAKE_PREFIX_PATH "$prefix/usr")
list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES "$libraries")
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "\"-Wl,--dynamic-linker=$loader,--disable-new-dtags,-rpath,$libraries,--allow-shlib-undefined\"")
TOOLCHAIN
}

# Programs for 64-bit Arm run under QEMU.
write_arm_toolchain() {
  local prefix=$1 libraries=$2
  write_toolchain "$prefix" "$libraries"
  cat >>"$prefix/toolchain.cmake" <<TOOLCHAIN
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
TOOLCHAIN
}

# unpack_from_unstable PREFIX PACKAGE...
unpack_from_unstable() {
  local prefix=$1 package
  shift
  echo "Unpacking $* into $prefix" >&2
  rm -rf "$prefix"
  download_from_unstable "$prefix/apt" "$@"
  for package in "$prefix"/apt/*.deb; do dpkg -x "$package" "$prefix"; done
  rm -rf "$prefix/apt"
}

# unpack_kokkos PREFIX PACKAGE...
unpack_kokkos() {
  local prefix=$1 archive libraries compiler=g++ writer=write_toolchain
  [[ ${architecture:-} != arm64 ]] || compiler=aarch64-linux-gnu-g++ writer=write_arm_toolchain
  unpack_from_unstable "$@"

  libraries=$prefix/usr/lib/$("$compiler" -print-multiarch)
  # The CMake files name /usr/include absolutely, and list two archives that the package omits.
  # shellcheck disable=SC2016 # CMake expands the variable
  find "$libraries" -name '*Targets.cmake' \
    -exec sed -i -E 's#([";])/usr/include/(kokkos|trilinos)#\1${_IMPORT_PREFIX}/include/\2#g' {} +
  for archive in libkokkosalgorithms.a libkokkossimd.a; do
    [[ -e $libraries/$archive ]] || ar rc "$libraries/$archive"
  done
  "$writer" "$prefix" "$libraries"
}
