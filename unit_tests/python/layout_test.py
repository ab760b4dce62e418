"""The rules of docs/architecture.md for what may include what, and what is installed."""

import re

from support import BUILD, ROOT, Test

LIBRARY = ROOT / "src/longstride"
LAYERS = ["base", "arch", "core", "elementwise", "sparse"]
KERNELS = len(LAYERS)
# Public headers that the layers below the kernels are built on.
FOUNDATIONS = {"errors.hpp": "base", "loops.hpp": "core", "csr_matrix.hpp": "sparse"}
SOURCES = {str(path.relative_to(LIBRARY)): path.read_text() for path in LIBRARY.rglob("*.[ch]pp")}


def includes(name):
    return re.findall(r'(?m)^#include [<"]longstride/(.*)[>"]', SOURCES[name])


def folder(name):
    return FOUNDATIONS.get(name, name.split("/")[0] if "/" in name else "public")


def layer(name):
    return LAYERS.index(folder(name)) if folder(name) in LAYERS else KERNELS


def edges():
    return [(name, included) for name in SOURCES for included in includes(name)]


class Layout(Test):
    def test_includes_point_down(self):
        self.assertGreater(len(edges()), 200)
        self.assertEqual([(a, b) for a, b in edges() if layer(b) > layer(a)], [])

    def test_kernels_do_not_reach_into_each_other(self):
        kernels = {folder(name) for name in SOURCES if layer(name) == KERNELS} - {"public"}
        self.assertEqual(
            [(a, b) for a, b in edges() if len({folder(a), folder(b)} & kernels) == 2], []
        )

    def test_host_and_team_forms_are_independent(self):
        for one, other in (("/host/", "/team/"), ("/team/", "/host/")):
            self.assertEqual([(a, b) for a, b in edges() if one in a and other in b], [])

    def test_only_arch_names_a_vendor(self):
        vendor = re.compile(
            r"(?i:cuda|nvidia|nvcc|sycl|rocm|__x86|__aarch64)|HIP|\bhip|\bAMD|Intel"
        )
        self.assertEqual(
            [
                name
                for name, text in SOURCES.items()
                if folder(name) != "arch" and vendor.search(text)
            ],
            [],
        )

    def test_exactly_the_reached_headers_are_installed(self):
        reached, unread = set(), {name for name in SOURCES if "/" not in name}
        while unread:
            reached |= unread
            unread = {included for name in unread for included in includes(name)} - reached
        self.call("cmake", "--install", BUILD, "--prefix", self.folder)
        prefix = self.folder / "include/longstride"
        self.assertEqual({str(path.relative_to(prefix)) for path in prefix.rglob("*.hpp")}, reached)
