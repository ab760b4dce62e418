"""Configuring refuses a Kokkos that the kernels would not work with."""

import re

from support import BUILD, ROOT, Test

PROJECT = "cmake_minimum_required(VERSION 3.22)\nproject(Application LANGUAGES CXX)\n"


class Configure(Test):
    def configure(self, name, text, status=1):
        self.write(f"{name}/CMakeLists.txt", PROJECT + text)
        done = self.call("cmake", "-S", name, "-B", f"{name}/build", "-G", "Ninja", status=status)
        return " ".join(done.stderr.split())

    def found_kokkos(self, version, devices, architectures=""):
        """Commands that find a package with Kokkos' variables and an empty target."""
        self.write(
            "package/KokkosConfig.cmake",
            f"set(Kokkos_VERSION {version})\nset(Kokkos_DEVICES {devices})\n"
            f"set(Kokkos_ARCH {architectures})\nadd_library(Kokkos::kokkos INTERFACE IMPORTED)\n",
        )
        return f'set(Kokkos_DIR "{self.folder}/package")\nfind_package(Kokkos REQUIRED)\n'

    def built_kokkos(self, version, devices, architectures=""):
        """Commands that add a folder with the variables and the target of Kokkos' own build."""
        self.write(
            "sources/CMakeLists.txt",
            f"set(Kokkos_VERSION {version})\nset(KOKKOS_ENABLED_DEVICES {devices})\n"
            f"set(KOKKOS_ENABLED_ARCH_LIST {architectures})\n"
            "add_library(kokkos INTERFACE)\nadd_library(Kokkos::kokkos ALIAS kokkos)\n",
        )
        return f'add_subdirectory("{self.folder}/sources" kokkos)\n'

    def test_an_old_kokkos_or_a_back_end_without_kernels_is_refused(self):
        for supply in (self.found_kokkos, self.built_kokkos):
            for version, devices, cause in (
                ("4.4.1", "SERIAL", "needs Kokkos 4.5 or newer, but this project has 4.4.1"),
                ("4.7", "SERIAL OPENACC", "no kernels for Kokkos' OpenACC back end"),
                ("4.7", "SERIAL OPENMPTARGET", "no kernels for Kokkos' OpenMPTarget back end"),
            ):
                text = supply(version, devices) + f'add_subdirectory("{ROOT}" longstride)\n'
                self.assertIn(cause, self.configure("parent", text))

    def test_an_installed_library_takes_only_its_own_kokkos(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        package = next(self.folder.glob("prefix/**/LongstrideConfig.cmake"))
        version, devices, architectures = re.findall(r'EQUAL "(.*?)"', package.read_text())
        finding = f'find_package(Longstride REQUIRED PATHS "{package.parent}" NO_DEFAULT_PATH)\n'
        for supply in (self.found_kokkos, self.built_kokkos):
            self.configure("app", supply(version, devices, architectures) + finding, status=0)
            for other in (
                ("4.4.1", devices, architectures),
                (version, f"{devices};THREADS", architectures),
                (version, devices, "PASCAL60"),
            ):
                refusal = self.configure("app", supply(*other) + finding)
                self.assertIn("Build Longstride with the same Kokkos", refusal)
