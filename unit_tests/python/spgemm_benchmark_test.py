import functools
import http.server
import json
import sys
import tarfile
import threading

from support import BANNER, BUILD, ROOT, Test

sys.path.insert(0, str(ROOT / "scripts"))
from suites.collection import PUBLISHED  # noqa: E402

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

    def test_a_case_that_does_not_fit_says_so(self):
        self.write("matrices/a.mtx", SMALL)
        self.assertRegex(
            self.benchmark(LONGSTRIDE_MAX_MEMORY="50M").stdout,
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
