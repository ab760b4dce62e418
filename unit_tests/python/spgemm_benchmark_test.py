import functools
import gzip
import http.server
import json
import tarfile
import threading
from xml.etree import ElementTree

from support import BANNER, BUILD, ROOT, Test

from suites.collection import PUBLISHED

SMALL = BANNER + "2 2 3\n1 1 1\n2 1 3\n2 2 4\n"


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class SpgemmBenchmark(Test):
    def benchmark(self, *arguments, **options):
        return self.call(
            ROOT / "scripts/spgemm-benchmark",
            "matrices",
            "--build",
            BUILD,
            "--output",
            "out",
            "--repetitions",
            "2",
            *arguments,
            **options,
        )

    def serve(self):
        server = http.server.HTTPServer(
            ("127.0.0.1", 0), functools.partial(QuietHandler, directory=self.folder / "site")
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def test_every_file_gets_a_row(self):
        self.write("matrices/a (1)+|.mtx", SMALL)
        self.write("matrices/wide.mtx", BANNER + "1 2 0\n")
        table = self.benchmark("--no-generated").stdout
        self.assertIn(r"| a (1)+\| | Longstride | 4 | 3 | 32 |", table)
        self.assertIn("skipped: the matrix is not square", table)
        result = json.loads((self.folder / "out/spgemm.json").read_text())
        self.assertEqual(
            sum("a (1)+|/product/longstride" in entry["name"] for entry in result["benchmarks"]), 2
        )
        self.assertIn("kokkos_kernels", result["context"])
        self.assertIn("<svg", (self.folder / "out/spgemm.svg").read_text())

    def our_rows(self, *arguments):
        """The multiplications and the entries of each of Longstride's products."""
        table = self.benchmark("--no-generated", "--only", "/product/longstride", *arguments).stdout
        rows = [line[2:].split(" | ") for line in table.splitlines() if " | Longstride | " in line]
        self.assertEqual(len(rows), len({row[0] for row in rows}))
        return {row[0]: row[2:4] for row in rows}

    def test_a_folder_as_people_have_it(self):
        for name in ("a.mtx", "x/b.mtx", "y/b.mtx", "c[1].mtx", "c(1).mtx", "_d_*~%2F é.mtx"):
            self.write(f"matrices/{name}", SMALL)
        self.write("matrices/a.mtx.gz", "").write_bytes(gzip.compress(SMALL.encode()))
        self.write("matrices/._a.mtx", "\0\5\26\7Mac OS X")
        self.write("matrices/e.mtx/nothing.mtx", BANNER + "2 2 1\n1 2 5\n")
        (self.folder / "matrices/link.mtx").symlink_to(self.write("elsewhere/blob", SMALL))
        (self.folder / "matrices/x/circle").symlink_to("..")
        squares = {name: row for name, row in self.our_rows().items() if "transpose" not in name}
        names = ["a.mtx", "a.mtx.gz", "x/b.mtx", "y/b.mtx", r"c\[1]", "c(1)", "link"]
        names.append(r"\_d\_\*\~%2F é")
        self.assertEqual(squares, {"nothing": ["0", "0"]} | dict.fromkeys(names, ["4", "3"]))
        ElementTree.parse(self.folder / "out/spgemm.svg")

    def test_rectangular_and_complex_products(self):
        self.write("matrices/a.mtx", SMALL)
        self.write(
            "matrices/z.mtx", BANNER.replace("real", "complex") + "2 2 2\n1 2 1 2\n2 1 0 3\n"
        )
        self.write("p.mtx", BANNER + "2 1 2\n1 1 1\n2 1 2\n")
        self.write("matrices/r.mtx", BANNER + "1 2 2\n1 1 1\n1 2 2\n")
        products = ["--product", "p.mtx", "matrices/r.mtx"]
        products += ["--rap", "matrices/r.mtx", "matrices/z.mtx", "p.mtx"]
        self.assertEqual(
            self.our_rows(*products),
            {
                "a": ["4", "3"],
                "a × its transpose": ["5", "4"],
                "r": ["", ""],
                "r × its transpose": ["2", "1"],
                "z": ["2", "2"],
                "z × its transpose": ["2", "2"],
                "p.mtx × matrices/r.mtx": ["4", "4"],
                "matrices/z.mtx × p.mtx": ["2", "2"],
                "matrices/r.mtx × (matrices/z.mtx × p.mtx)": ["2", "1"],
            },
        )
        self.assertNotIn("failed", self.benchmark("--only", "z × its transpose").stdout)

    def test_factors_that_do_not_fit_together_or_are_missing_are_named(self):
        self.write("matrices/r.mtx", BANNER + "1 2 0\n")
        pair = ["--no-generated", "--product", "matrices/r.mtx"]
        self.assertIn("no file b.mtx", self.benchmark(*pair, "b.mtx", status=1).stderr)
        self.assertFalse((self.folder / "out").exists())
        self.assertIn(
            "the left factor has 2 columns, but the right one has 1 rows",
            self.benchmark(*pair, "matrices/r.mtx", status=1).stdout,
        )

    def test_a_case_that_does_not_fit_says_so(self):
        self.write("matrices/a.mtx", SMALL)
        self.assertRegex(
            self.benchmark(
                "--only", "stencil27", "--only", "_file", LONGSTRIDE_MAX_MEMORY="50M"
            ).stdout,
            r"stencil27:160 \| Longstride .* skipped: .*needs",
        )

    def test_downloads_are_unpacked_and_their_counts_checked(self):
        for full in PUBLISHED:
            name = full.partition("/")[2]
            with tarfile.open(self.write(f"site/{full}.tar.gz", ""), "w:gz") as archive:
                archive.add(self.write("other.mtx", "other"), "../other.mtx")
                archive.add(self.write("small.mtx", SMALL), f"{name}/{name}.mtx")
        whole = (self.folder / "site/Boeing/pwtk.tar.gz").read_bytes()
        download = ["--download", "--collection-url", self.serve(), "--only", "cant"]

        (self.folder / "site/Boeing/pwtk.tar.gz").write_bytes(whole[:60])
        self.assertIn("cannot download", self.benchmark(*download, status=1, no_proxy="*").stderr)
        self.assertEqual(
            sorted(path.name for path in (self.folder / "matrices").iterdir()),
            ["cant.mtx", "coPapersDBLP.mtx"],
        )
        (self.folder / "site/Boeing/pwtk.tar.gz").write_bytes(whole)
        self.assertIn(
            "has 4 multiplications, but 269,486,473 are published",
            self.benchmark(*download, status=1, no_proxy="*").stdout,
        )
        self.assertEqual(
            [path.read_text() for path in (self.folder / "matrices").iterdir()],
            [SMALL] * len(PUBLISHED),
        )
