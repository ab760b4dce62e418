import csv
import json
import os
import pty
import subprocess
import tarfile
import unittest
from pathlib import Path

from support import BANNER, BUILD, DATA, Test

TOOL = BUILD / "bin/longstride"
FULL = BANNER + "2 2 4\n1 1 1\n1 2 2\n2 1 3\n2 2 4\n"


class Tool(Test):
    def report(self, *arguments, **variables):
        return json.loads(self.call(TOOL, *arguments, "--json", **variables).stdout)

    def refusal(self, *arguments, status=1, **variables):
        done = self.call(TOOL, *arguments, status=status, **variables)
        self.assertRegex(done.stderr, r"\Aerror: [^\n]+\n\Z")
        return done.stderr

    def test_check_runs_smaller_in_little_memory_and_says_so(self):
        report = self.report("check", LONGSTRIDE_MAX_MEMORY="100M")
        self.assertEqual([case["verdict"] for case in report["cases"]], ["pass"] * 7)
        self.assertEqual(
            [case["reduced_to_fit_memory"] for case in report["cases"]], [True] * 4 + [False] * 3
        )

    def test_info_takes_generators_and_kokkos_flags(self):
        self.assertEqual(self.report("--kokkos-num-threads=1", "info", "stencil5:4")["entries"], 64)
        self.assertRegex(
            self.call(TOOL, "info", self.write("a.mtx", FULL)).stdout, r"frobenius norm +5\.477"
        )

    def test_solve_writes_the_solution_for_each_option(self):
        self.write("a.mtx", FULL)
        self.write(
            "b.mtx", "%%MatrixMarket matrix array complex general\n2 2\n1 1\n7 3\n0 0\n4 0\n"
        )
        for options, expected in {
            (): "2 1\n1\n-0.5\n",
            ("--upper",): "2 1\n0.5\n0.25\n",
            ("--transpose",): "2 1\n0.25\n0.25\n",
            ("--unit-diagonal",): "2 1\n1\n-2\n",
            ("--rhs", "b.mtx"): "2 2\n1 1\n1 0\n0 0\n1 0\n",
        }.items():
            self.assertLess(
                self.report("solve", "a.mtx", "--output", "x.mtx", *options)["backward_error"],
                1e-15,
            )
            self.assertEqual((self.folder / "x.mtx").read_text().partition("\n")[2], expected)

    def test_solve_runs_with_more_threads_than_cores(self):
        self.assertLess(
            self.report("solve", "stencil7:40", f"--kokkos-num-threads={4 * os.cpu_count()}")[
                "backward_error"
            ],
            1e-14,
        )

    def test_spgemm_writes_the_product(self):
        self.write("a.mtx", FULL)
        report = self.report(
            "spgemm",
            "a.mtx",
            "a.mtx",
            "--transpose-b",
            "--offsets",
            "32",
            "--repeat",
            "2",
            "--output",
            "c.mtx",
        )
        self.assertEqual((report["multiplications"], report["entries"]), (8, 4))
        self.assertEqual(
            (self.folder / "c.mtx").read_text(), BANNER + "2 2 4\n1 1 5\n1 2 11\n2 1 11\n2 2 25\n"
        )

    def test_errors_are_one_line_and_keep_the_output_file(self):
        self.write("old.mtx", "old")
        self.write("singular.mtx", BANNER + "2 2 1\n1 1 1\n")
        self.write("nan.mtx", BANNER + "1 1 1\n1 1 nan\n")
        self.assertIn("row 1", self.refusal("solve", "singular.mtx", "--output", "old.mtx"))
        self.assertIn("NaN", self.refusal("solve", "nan.mtx", "--output", "old.mtx"))
        self.assertIn(
            "3 rows",
            self.refusal("solve", "singular.mtx", "--rhs", "chain:3", "--output", "old.mtx"),
        )
        self.assertIn(
            "do not fit", self.refusal("spgemm", "chain:2", "chain:3", "--output", "old.mtx")
        )
        self.assertIn(
            "needs", self.refusal("spgemm", "uniform:9000:30", LONGSTRIDE_MAX_MEMORY="50M")
        )
        self.assertIn("cannot open two lines", self.refusal("info", "two\nlines"))
        self.assertEqual((self.folder / "old.mtx").read_text(), "old")

    def test_wrong_usage_has_status_2(self):
        for arguments in (
            [],
            ["frobnicate"],
            ["info"],
            ["spgemm", "chain:2", "--offsets", "16"],
            ["spgemm", "chain:2", "--repeat", "0"],
        ):
            self.refusal(*arguments, status=2)

    def test_an_archive_is_refused_with_the_command_that_unpacks_it(self):
        with tarfile.open(self.folder / "it's a.tar.gz", "w:gz") as archive:
            archive.add(self.write("a.mtx", FULL), "a/a.mtx")
        self.call(
            "sh", "-c", self.refusal("info", "it's a.tar.gz").partition("unpack it with: ")[2]
        )
        self.assertEqual(self.report("info", "a/a.mtx")["entries"], 4)

    def test_progress_shows_only_on_a_terminal(self):
        path = self.write("a.mtx", FULL)
        self.assertEqual(self.call(TOOL, "info", path).stderr, "")
        screen, terminal = pty.openpty()
        subprocess.run([TOOL, "info", path], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        self.assertIn(b"reading: 100%", os.read(screen, 1000))
        os.close(screen)
        os.close(terminal)

    @unittest.skipUnless(DATA, "LONGSTRIDE_DATA_DIR is not set")
    def test_real_matrices_give_the_expected_figures(self):
        matrices = Path(DATA, "matrices")
        for row in csv.DictReader(
            (matrices / "expected.tsv").read_text().splitlines(), delimiter="\t"
        ):
            with self.subTest(row["matrix"]):
                self.check_matrix(matrices / f"{row['matrix']}.mtx.gz", row)

    def check_matrix(self, path, row):
        def expect(report, key, column):
            self.assertAlmostEqual(
                report[key] / float(row[column]),
                1,
                delta=1e-8 if isinstance(report[key], float) else 0,
                msg=column,
            )

        info = self.report("info", path)
        for key in ("rows", "columns", "entries", "frobenius_norm"):
            expect(info, key, key)
        product = self.report(
            "spgemm", path, *(["--transpose-b"] if row["product"] == "A*A^T" else [])
        )
        expect(product, "multiplications", "multiplications")
        expect(product, "entries", "product_entries")
        expect(product, "frobenius_norm", "product_frobenius_norm")
        solution = row["lower_solve_max_abs"]
        if solution == "-" or solution.startswith("singular"):
            self.assertIn(
                "not square" if solution == "-" else f"{solution} ", self.refusal("solve", path)
            )
        else:
            expect(self.report("solve", path), "solution_max_abs", "lower_solve_max_abs")
