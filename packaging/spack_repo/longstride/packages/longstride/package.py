from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version, when
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Longstride(CMakePackage):
    """Kokkos kernels that are right at every size and stride."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("io", default=True, description="Matrix Market files")
    variant("tool", default=True, description="The longstride tool")
    variant("suites", default=False, description="The nightly, weekly, survey and SpGEMM suites")
    variant("openmp", default=True, description="Use a Kokkos that is built with OpenMP")
    variant("cuda", default=False, description="Use a Kokkos that is built with CUDA")
    variant("rocm", default=False, description="Use a Kokkos that is built with HIP")

    conflicts("~io", when="+tool")
    conflicts("~io", when="+suites")
    conflicts("+cuda", when="+rocm")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("kokkos@4.5: cxxstd=20")
    depends_on("kokkos+openmp", when="+openmp")
    depends_on("kokkos~openmp", when="~openmp")
    depends_on("kokkos+cuda+wrapper", when="+cuda")
    depends_on("kokkos~cuda", when="~cuda")
    depends_on("kokkos+rocm~cmake_lang", when="+rocm")
    depends_on("kokkos~rocm", when="~rocm")
    # An external Kokkos brings no dependencies of its own.
    depends_on("cuda", when="+cuda")
    depends_on("kokkos-nvcc-wrapper", when="+cuda", type="build")
    depends_on("hip", when="+rocm")
    depends_on("zlib-api", when="+io")

    with when("+tool"):
        depends_on("cli11", type="build")
        depends_on("nlohmann-json", type="build")

    with when("+suites"):
        depends_on("benchmark")
        depends_on("googletest+gmock")
        depends_on("python@3.9:", type=("build", "run"))
        # The peer must have as many threads as we do.
        depends_on("openblas threads=openmp", when="~cuda+openmp")
        depends_on("openblas threads=none", when="~cuda~openmp")

    def cmake_args(self):
        arguments = [
            self.define_from_variant("LONGSTRIDE_BUILD_IO", "io"),
            self.define_from_variant("LONGSTRIDE_BUILD_TOOL", "tool"),
            self.define_from_variant("LONGSTRIDE_BUILD_TESTS", "suites"),
            self.define_from_variant("LONGSTRIDE_BUILD_BENCHMARKS", "suites"),
        ]
        if self.spec.satisfies("+cuda"):
            wrapper = self.spec["kokkos-nvcc-wrapper"].prefix.bin.nvcc_wrapper
            arguments.append(self.define("CMAKE_CXX_COMPILER", wrapper))
        if self.spec.satisfies("+rocm"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        return arguments
