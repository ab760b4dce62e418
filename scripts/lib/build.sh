# shellcheck shell=bash
# Configures and builds a preset. Progress goes to standard error.

# build_preset PRESET TARGET CMAKE_ARGUMENT...
build_preset() {
  local preset=$1 target=$2 stamp=build/$1/kokkos-choice argument arguments=()
  shift 2
  for argument; do [[ -z $argument ]] || arguments+=("$argument"); done

  # CMake caches the Kokkos it found, so another choice needs a new build folder.
  if [[ -f $stamp && $(<"$stamp") != "$1" ]]; then rm -rf "build/$preset"; fi
  mkdir -p "build/$preset"
  echo "$1" >"$stamp"
  cmake --preset "$preset" --log-level=WARNING "${arguments[@]}" >"build/$preset/configure.log"
  cmake --build "build/$preset" --target "$target" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}
