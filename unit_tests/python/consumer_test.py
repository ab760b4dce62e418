"""Longstride as a user's project meets it, outside the checkout."""

import json
import re
import shlex
import shutil
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

from support import BUILD, ROOT, Test

CACHE = dict(re.findall(r"(?m)^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text()))
QUICK_START = ROOT / "docs/examples/quick_start.cpp"
APPLICATION = """cmake_minimum_required(VERSION 3.22)
project(Application LANGUAGES CXX)
{}
add_executable(application main.cpp)
target_compile_options(application PRIVATE -Wall -Wextra -Werror)
target_link_libraries(application PRIVATE Longstride::longstride {})
"""


class Consumer(Test):
    def configure(self, name, finding, *arguments, libraries=""):
        self.write(f"{name}/CMakeLists.txt", APPLICATION.format(finding, libraries))
        shutil.copy(QUICK_START, self.folder / name / "main.cpp")
        inherited = [
            f"-D{key}={CACHE[key]}"
            for key in ("CMAKE_TOOLCHAIN_FILE", "CMAKE_CXX_COMPILER", "Kokkos_DIR")
            if key in CACHE
        ]
        self.call(
            "cmake",
            "-S",
            name,
            "-B",
            f"{name}/build",
            "-G",
            "Ninja",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            *inherited,
            *arguments,
        )
        return self.folder / name / "build"

    def build_and_run(self, build):
        self.call("cmake", "--build", build, "--parallel", "2")
        self.call(build / "application")

    def use_prefix(self, prefix):
        self.build_and_run(
            self.configure(
                "app",
                "find_package(Longstride 0.1 REQUIRED COMPONENTS io)",
                f"-DCMAKE_PREFIX_PATH={prefix}",
                libraries="Longstride::io",
            )
        )
        report = self.call(
            prefix / "bin/longstride", "check", "--json", LONGSTRIDE_MAX_MEMORY="100M"
        ).stdout
        self.assertTrue(json.loads(report)["passed"])

    def test_installed_and_then_moved(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.use_prefix((self.folder / "first").rename(self.folder / "moved"))

    def test_unpacked_from_a_cpack_archive(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake")
        with tarfile.open(next(self.folder.glob("*.tar.gz"))) as archive:
            archive.extractall(self.folder / "unpacked")
        self.use_prefix(next((self.folder / "unpacked").iterdir()))

    def test_fetched_from_git_or_added_as_a_subdirectory(self):
        copy = self.folder / "repository"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build"))
        for arguments in (
            ["init", "-b", "main"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "Copy"],
        ):
            self.call("git", "-C", copy, *arguments)
        ways = {
            "added": f'add_subdirectory("{copy}" longstride)',
            "fetched": f'include(FetchContent)\nFetchContent_Declare(Longstride GIT_REPOSITORY "{copy.as_uri()}" GIT_TAG main)\nFetchContent_MakeAvailable(Longstride)',
        }
        for name, way in ways.items():
            build = self.configure(
                name,
                f"find_package(Kokkos REQUIRED)\n{way}\nadd_library(plain main.cpp)\ntarget_link_libraries(plain Kokkos::kokkos)\nset_target_properties(plain PROPERTIES EXCLUDE_FROM_ALL ON)",
                "-DCMAKE_CXX_STANDARD=20",
            )
            cache = (build / "CMakeCache.txt").read_text()
            self.assertEqual(re.findall(r"(?m)^(?:ZLIB|GTest|CLI11|benchmark)_\w+", cache), [])
            commands = json.loads((build / "compile_commands.json").read_text())
            self.assertEqual(
                [
                    c["file"]
                    for c in commands
                    if "/src/longstride/" not in c["file"] and not c["file"].endswith("main.cpp")
                ],
                [],
            )
            ours, plain = (
                {word for word in shlex.split(c["command"]) if re.match("-[fmDO]", word)}
                for c in commands
                if c["file"].endswith("main.cpp")
            )
            self.assertEqual(ours, plain)
        self.build_and_run(build)

    def test_the_readme_shows_the_tested_example(self):
        self.assertIn(QUICK_START.read_text(), (ROOT / "README.md").read_text())

    def test_the_readme_shows_the_tested_solver(self):
        example = (ROOT / "docs/examples/conjugate_gradient.hpp").read_text()
        solver = example[example.index("template <") :]
        self.assertIn(solver, (ROOT / "README.md").read_text())


class Headers(Test):
    def compile(self, text, name):
        """With the command that compiles the first example, but only as far as its errors."""
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        words = shlex.split(next(c["command"] for c in commands if c["file"] == str(QUICK_START)))
        words = words[: words.index("-o")] + [
            "-Werror",
            "-fsyntax-only",
            "-c",
            str(self.write(f"{name}.cpp", text)),
        ]
        return subprocess.run(words, capture_output=True, text=True, cwd=self.folder)

    def test_each_public_header_compiles_alone(self):
        headers = list((ROOT / "src/longstride").glob("*.hpp"))
        self.assertGreater(len(headers), 10)
        with ThreadPoolExecutor(2) as pool:
            results = pool.map(
                lambda header: self.compile(f"#include <longstride/{header.name}>\n", header.stem),
                headers,
            )
        self.assertEqual([done.stderr for done in results if done.returncode], [])

    def test_misuse_names_the_constraint_in_a_short_error(self):
        prelude = "#include <longstride/longstride.hpp>\nusing Kokkos::View;\nvoid f(Kokkos::DefaultExecutionSpace exec, View<double**> m, View<double***> cube, View<const double**> fixed, View<double*, Kokkos::HostSpace> host) {\n"
        misuses = {
            "BatchedOnlyWith": "gemm(exec, 1, cube, m, 0, m)",
            "WritableView": "fill(exec, fixed, 1)",
        }
        if "Cuda" in self.call(BUILD / "bin/longstride", "info", "chain:1").stdout:
            misuses["ReachableFrom"] = "fill(exec, host, 1)"
        for constraint, call in misuses.items():
            done = self.compile(
                f"{prelude}(void)m, (void)cube, (void)fixed, (void)host;\nlongstride::{call};\n}}\n",
                constraint,
            )
            self.assertIn(constraint, done.stderr)
            self.assertLess(done.stderr.count("\n"), 80, done.stderr)
