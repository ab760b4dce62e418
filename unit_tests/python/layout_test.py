"""The rules of docs/architecture.md for what may include what, and what is installed."""

import re
from collections import Counter

from support import BUILD, ROOT, Test

LIBRARY = ROOT / "src/longstride"
HOOKS = ROOT / "src/kokkos_kernels"
LAYERS = ["base", "arch", "core", "primitives", "elementwise", "sparse"]
KERNELS = len(LAYERS)
# Public headers that the layers below the kernels are built on.
FOUNDATIONS = {"errors.hpp": "base", "loops.hpp": "core", "csr_matrix.hpp": "sparse"}
# They define names of a lower layer, or public ones.
ELSEWHERE = {"copy/bytes.cpp", "ilu/options.hpp", "triangular/options.hpp"}
SOURCES = {str(path.relative_to(LIBRARY)): path.read_text() for path in LIBRARY.rglob("*.[ch]pp")}


def includes(name):
    return re.findall(r'(?m)^#include [<"]longstride/(.*)[>"]', SOURCES[name])


def folder(name):
    return FOUNDATIONS.get(name, name.split("/")[0] if "/" in name else "public")


def layer(name):
    return LAYERS.index(folder(name)) if folder(name) in LAYERS else KERNELS


def edges():
    return [(name, included) for name in SOURCES for included in includes(name)]


def types_in(text):
    """The full names of the types that `text` defines and that other sources could link to."""
    found, scopes = [], []
    for line in text.splitlines():
        if opened := re.fullmatch(r"namespace ?(\S*) {", line):
            scopes.append(opened[1])
        elif line.startswith("}  // namespace"):
            scopes.pop()
        elif defined := re.match(
            r"(?:struct|class|enum(?: class)?) (?:alignas\(.*\) )?(\w+)(?: final)?(?: {| :|$)", line
        ):
            found += ["::".join([*scopes, defined[1]])] if all(scopes) else []
    return found


class Layout(Test):
    def test_includes_point_down(self):
        self.assertGreater(len(edges()), 200)
        self.assertEqual([(a, b) for a, b in edges() if layer(b) > layer(a)], [])

    def test_kernels_do_not_reach_into_each_other(self):
        kernels = {folder(name) for name in SOURCES if layer(name) == KERNELS} - {"public"}
        crossings = {
            (folder(a), folder(b)) for a, b in edges() if {folder(a), folder(b)} <= kernels
        }
        self.assertEqual(
            {(a, b) for a, b in crossings if a != b},
            {("ilu", other) for other in ("add", "spgemm", "triangular")},
        )

    def test_the_solve_and_its_analysis_are_independent(self):
        for one, other in (("/analysis/", "/solve/"), ("/solve/", "/analysis/")):
            self.assertEqual([(a, b) for a, b in edges() if one in a and other in b], [])

    def test_each_kernel_has_its_own_namespace(self):
        for name, text in SOURCES.items():
            if layer(name) == KERNELS and folder(name) != "public" and name not in ELSEWHERE:
                opened = re.findall(r"(?m)^namespace (longstride\S*) {", text)
                own = rf"longstride::detail::{folder(name)}(::\w+)?"
                self.assertTrue(opened and all(re.fullmatch(own, n) for n in opened), name)

    def test_no_type_is_defined_twice(self):
        """The linker would silently give both the members of one."""
        defined = [each for text in SOURCES.values() for each in types_in(text)]
        self.assertGreater(len(defined), 300)
        self.assertEqual([name for name, count in Counter(defined).items() if count > 1], [])

    def test_a_clash_would_be_seen(self):
        text = "namespace a {\nnamespace {\nclass Own {};\n}  // namespace\nstruct Tile {\n};\n"
        self.assertEqual(types_in(text + "struct Tile<int> {};\nstruct Later;\n"), ["a::Tile"])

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
                if folder(name) != "arch" and vendor.search(re.sub("// Written by .*", "", text))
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
        reached |= {str(path.relative_to(HOOKS.parent)) for path in HOOKS.rglob("*.hpp")}
        self.assertEqual({str(path.relative_to(prefix)) for path in prefix.rglob("*.hpp")}, reached)

    def test_the_hooks_use_only_the_public_interface(self):
        for path in HOOKS.rglob("*.[ch]pp"):
            self.assertNotRegex(path.read_text(), r"<longstride/\w+/|detail::|arch::", path.name)
