"""The installed hooks, as a project that is written for Kokkos Kernels meets them."""

import re
import shlex
import shutil

from support import BUILD, Test

CACHE = dict(re.findall(r"(?m)^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text()))
INHERITED = ("CMAKE_TOOLCHAIN_FILE", "CMAKE_CXX_COMPILER", "Kokkos_DIR", "KokkosKernels_DIR")
APPLICATION = """#include <KokkosBlas1_dot.hpp>
int main() {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::View<double*> x("x", 3);
  Kokkos::deep_copy(x, 2);
  return KokkosBlas::dot(x, x) == 12 ? 0 : 1;
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.23)
project(Application LANGUAGES CXX)
{}
find_package(Longstride REQUIRED COMPONENTS kokkos_kernels)
add_executable(application main.cpp)
target_link_libraries(application PRIVATE ${{LONGSTRIDE_KOKKOS_KERNELS}} Longstride::kokkos_kernels)
"""


class Hooks(Test):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "moved"
        self.call(
            "cmake", "--install", BUILD, "--prefix", self.folder / "first", "--component", "library"
        )
        shutil.move(self.folder / "first", self.prefix)

    def configure(self, before="", status=0):
        self.write("app/CMakeLists.txt", PROJECT.format(before))
        self.write("app/main.cpp", APPLICATION)
        return self.call(
            *("cmake", "-S", "app", "-B", "build", "-G", "Ninja"),
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
            f"-DCMAKE_CXX_FLAGS={CACHE['CMAKE_CXX_FLAGS_RELEASE']} -O0",
            *(f"-D{key}={CACHE[key]}" for key in INHERITED if key in CACHE),
            status=status,
        )

    def test_they_serve_even_if_kokkos_kernels_is_linked_first(self):
        self.configure()
        self.call("cmake", "--build", "build")
        for switch, report in {
            "": "longstride: dot: 1 served, 0 declined\n",
            "off": "longstride: dot: 0 served, 1 declined (turned off: 1)\n",
        }.items():
            done = self.call(
                "build/application", LONGSTRIDE_HOOKS=switch, LONGSTRIDE_HOOKS_REPORT="on"
            )
            self.assertIn(report, done.stderr)
        self.assertNotIn("longstride", self.call("build/application").stderr)

    def test_an_unknown_version_is_refused_when_configuring(self):
        self.write(
            "app/KokkosKernels_config.h",
            "#define KOKKOSKERNELS_VERSION_MAJOR 9\n#define KOKKOSKERNELS_VERSION_MINOR 1\n",
        )
        done = self.configure(
            "add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)\n"
            "target_include_directories(Kokkos::kokkoskernels INTERFACE ${PROJECT_SOURCE_DIR})",
            status=1,
        )
        self.assertIn("4.5 and 4.7, but this project uses 9.1", " ".join(done.stderr.split()))

    def test_pkg_config_names_the_moved_prefix(self):
        folder = next(self.prefix.rglob("pkgconfig"))
        flags = self.call(
            "pkg-config",
            "--cflags",
            "--libs",
            "longstride-kokkos-kernels",
            PKG_CONFIG_PATH=str(folder),
        ).stdout
        *own, kokkos = shlex.split(flags)
        self.assertIn("kokkoscore", kokkos)
        entry, headers, libraries, *names = (flag[2:] for flag in own)
        for path in (
            kokkos,
            f"{entry}/KokkosBlas1_dot_tpl_spec_avail.hpp",
            f"{headers}/longstride/vector.hpp",
            *(f"{libraries}/lib{name}.a" for name in names),
        ):
            self.assertTrue((self.folder / path).is_file(), path)
