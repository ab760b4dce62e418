# shellcheck shell=bash
# Builds for processors that this machine lacks. Run from the project's root.

# compile_for BACKEND CMAKE CMAKE_ARGUMENT...: compiles the library against Debian's Kokkos headers.
# Nothing runs, so callers leave the host's half of each source unoptimized.
compile_for() {
  local backend=$1 cmake=$2 prefix=$PWD/build/deps folder=build/compile-${1,,}
  shift 2
  [[ -f $prefix/toolchain.cmake ]] || unpack_kokkos "$prefix" libkokkos-dev
  "$cmake" -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
    -DLONGSTRIDE_BUILD_TOOL=OFF -DLONGSTRIDE_BUILD_IO=OFF -DLONGSTRIDE_INSTALL=OFF \
    -DKokkos_DIR="$PWD/cmake/kokkos_headers" -DLONGSTRIDE_KOKKOS_BACKEND="$backend" \
    -DLONGSTRIDE_KOKKOS_HEADERS="$prefix/usr/include/kokkos" "$@"
  "$cmake" --build "$folder" --target longstride --parallel "$(nproc)"
}

# Debian 12's CMake cannot give C++20 to nvcc.
compile_for_cuda() {
  command -v nvcc >/dev/null || fail "nvcc is not on the PATH. Install the CUDA toolkit, 12.2 or newer."
  install_packages g++ ninja-build python3-venv
  python3 -m venv build/tools
  build/tools/bin/pip install --quiet cmake==3.31.6
  compile_for CUDA build/tools/bin/cmake -DCMAKE_CUDA_FLAGS_RELEASE=-DNDEBUG
}

# Debian 12's HIP headers are too old for Kokkos, but its compiler and device libraries serve.
compile_for_hip() {
  local prefix=$PWD/build/deps-hip libraries
  install_packages g++ cmake ninja-build clang-19 lld-19 clang-tools-19 rocm-device-libs
  [[ -d $prefix/usr/include/hip ]] || unpack_from_unstable "$prefix" libamdhip64-dev
  libraries=$(dirname "$(dpkg -L rocm-device-libs | grep '/ocml.bc$')")
  compile_for HIP cmake -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG \
    -DLONGSTRIDE_HIP_FLAGS="-Xarch_device;-O3;--rocm-path=$prefix/usr;--rocm-device-lib-path=$libraries"
}

# build_for_arm TARGET: builds for 64-bit Arm in build/arm, where CTest runs tests under emulation.
build_for_arm() {
  local prefix=$PWD/build/deps-arm
  install_packages cmake ninja-build g++-aarch64-linux-gnu qemu-user python3 googletest
  [[ -f $prefix/toolchain.cmake ]] ||
    architecture=arm64 unpack_kokkos "$prefix" libkokkos-dev zlib1g-dev zlib1g
  # Unstable's static GoogleTest needs a newer C++ runtime than the cross compiler has.
  cmake -S /usr/src/googletest -B "$prefix/googletest" -G Ninja --log-level=WARNING \
    --toolchain "$prefix/toolchain.cmake" --install-prefix "$prefix/usr" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_MESSAGE=NEVER
  cmake --build "$prefix/googletest" --target install --parallel "$(nproc)"
  cmake --preset arm --log-level=WARNING
  cmake --build --preset arm --target "$1" --parallel "$(nproc)"
}
