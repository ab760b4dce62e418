"""The tool's files and flags at their edges."""

import bz2
import json
import lzma
import os
import signal
import subprocess
import time
import zipfile
from pathlib import Path

from support import BANNER, Test
from tool_test import FULL, TOOL


class ToolFiles(Test):
    def test_standard_output_is_continued(self):
        self.write("a.mtx", FULL)
        for redirection, kept in (">>", "old\n"), (">", ""):
            log = self.write("log", "old\n")
            self.call("sh", "-c", f'"$0" solve a.mtx --output /dev/stdout {redirection} log', TOOL)
            self.assertRegex(log.read_text(), rf"\A{kept}%%MatrixMarket.*\n2 1\n1\n-0.5\nrows ")

    def test_an_interrupted_write_leaves_nothing(self):
        old = self.write("c.mtx.gz", "old")
        with subprocess.Popen(
            [TOOL, "spgemm", "uniform:30000:8", "--output", old],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as tool:
            while not self.has_a_file_open(tool.pid):
                self.assertIsNone(tool.poll())
                time.sleep(0.01)
            tool.send_signal(signal.SIGINT)
        self.assertEqual(tool.returncode, -signal.SIGINT)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])

    def has_a_file_open(self, process):
        links = Path(f"/proc/{process}/fd").iterdir()
        try:
            return any(self.folder.name in os.readlink(link) for link in links)
        except FileNotFoundError:
            return False

    def test_running_out_of_memory_names_the_file(self):
        if "Cuda" in self.call(TOOL, "info", "chain:1").stdout:
            self.skipTest("a GPU's driver needs more address space than any useful limit")
        # One long unsorted row, whose sort needs memory that the header does not show.
        count = 1_000_000
        entries = "".join(f"1 {column} 1\n" for column in range(count, 0, -1))
        self.write("a.mtx", f"{BANNER}1 {count} {count}\n{entries}")
        self.write("small.mtx", FULL)

        def run(name, megabytes):
            script = f'ulimit -v {megabytes * 1024}; exec "$0" info {name} --kokkos-num-threads=2'
            return subprocess.run(
                ["sh", "-c", script, TOOL], cwd=self.folder, capture_output=True, text=True
            )

        least = next(size for size in range(8, 2000, 4) if run("small.mtx", size).returncode == 0)
        causes = ""
        for megabytes in range(least, least + 400, 4):
            done = run("a.mtx", megabytes)
            if done.returncode == 0:
                break
            self.assertRegex(done.stderr, r"\Aerror: .*a\.mtx: .*needs .* memory.*\n\Z")
            causes += done.stderr
        self.assertEqual(done.returncode, 0)
        self.assertIn("needs more than", causes)

    def test_other_packings_are_refused_with_the_command_that_unpacks_them(self):
        (self.folder / "-a b.mtx.bz2").write_bytes(bz2.compress(FULL.encode()))
        (self.folder / "b.mtx.xz").write_bytes(lzma.compress(FULL.encode()))
        (self.folder / "misnamed").write_bytes(lzma.compress(FULL.encode()))
        with zipfile.ZipFile(self.folder / "c.zip", "w") as archive:
            archive.writestr("c.mtx", FULL)
        for name, packing, command in (
            ("-a b.mtx.bz2", "bzip2", "bzip2 -dk './-a b.mtx.bz2'"),
            ("b.mtx.xz", "xz", "xz -dk 'b.mtx.xz'"),
            ("misnamed", "xz", "xz -dc 'misnamed' > 'misnamed.mtx'"),
            ("c.zip", "zip", "unzip 'c.zip'"),
        ):
            refusal = self.call(TOOL, "info", "--", name, status=1).stderr
            cause, _, advice = refusal.partition("; unpack it with: ")
            self.assertIn(packing, cause.partition("this is")[2])
            self.assertEqual(advice, command + "\n")

    def test_warnings_go_to_standard_error(self):
        self.write(
            "a.mtx",
            "%%MatrixMarket matrix coordinate integer symmetric\n"
            "2 2 3\n1 1 9007199254740993\n2 1 1\n1 2 1\n",
        )
        done = self.call(TOOL, "info", "a.mtx", "--json")
        self.assertEqual(json.loads(done.stdout)["entries"], 3)
        self.assertRegex(done.stderr, r"\Awarning: .*line 3: .*\nwarning: .*line 5: .*\n\Z")

    def test_spgemm_takes_billions_of_columns(self):
        self.write("a.mtx", FULL)
        for count, bits in (1_000_000_000, 32), (5_000_000_000, 64):
            self.write("wide.mtx", f"{BANNER}2 {count} 2\n1 1 2\n2 {count} 3\n")
            command = (TOOL, "spgemm", "--json", "--output", "c.mtx")
            done = self.call(*command, "a.mtx", "wide.mtx", LONGSTRIDE_MAX_MEMORY="100M")
            self.assertEqual(json.loads(done.stdout)["column_bits"], bits)
            self.assertEqual(
                (self.folder / "c.mtx").read_text(),
                f"{BANNER}2 {count} 4\n1 1 2\n1 {count} 6\n2 1 6\n2 {count} 12\n",
            )
            done = self.call(*command, "wide.mtx", "--transpose-b", LONGSTRIDE_MAX_MEMORY="100M")
            self.assertEqual(json.loads(done.stdout)["inner_size"], count)
            self.assertEqual((self.folder / "c.mtx").read_text(), f"{BANNER}2 2 2\n1 1 4\n2 2 9\n")

    def test_check_states_its_need_under_a_tight_memory_cap(self):
        if self.call(TOOL, "info", "chain:1").stdout.count("Cuda"):
            self.skipTest("a GPU's driver needs more address space than any of these caps")

        def run(command, megabytes):
            script = f'ulimit -v {megabytes * 1024}; exec "$0" {command} --kokkos-num-threads=2'
            return subprocess.run(["sh", "-c", script, TOOL], capture_output=True, text=True)

        least = next(size for size in range(8, 2000, 4) if not run("info chain:1", size).returncode)
        errors = {run("check", least + more).stderr for more in range(4, 60, 6)} - {""}
        self.assertTrue(errors)
        for error in errors:
            self.assertRegex(error, r"\Aerror: .*needs .* memory.*\n\Z")

    def test_solve_writes_nothing_that_it_cannot_verify(self):
        for body, cause in (
            ("1 1 2\n1 1 1e308\n1 1 1e308\n", "beyond the range of double"),
            ("1 1 1\n1 1 inf\n", "cannot be verified"),
        ):
            self.write("a.mtx", BANNER + body)
            done = self.call(TOOL, "solve", "a.mtx", "--output", "x.mtx", status=1)
            self.assertIn(cause, done.stderr)
            self.assertFalse((self.folder / "x.mtx").exists())

    def test_solve_takes_any_number_of_empty_right_hand_sides(self):
        sizes = f"0 {4 * 10**18}"
        self.write("a.mtx", BANNER + "0 0 0\n")
        self.write("b.mtx", f"{BANNER}{sizes} 0\n")
        self.call("timeout", "60", TOOL, "solve", "a.mtx", "--rhs", "b.mtx", "--output", "x.mtx")
        self.assertEqual((self.folder / "x.mtx").read_text().splitlines()[1:], [sizes])

    def test_bad_kokkos_settings_are_wrong_usage(self):
        for flag in "num-threads=0", "num-threads=x", "num-threads", "device-id=-1":
            done = self.call(TOOL, "info", "chain:1", f"--kokkos-{flag}", status=2)
            self.assertRegex(done.stderr, rf"\Aerror: [^\n]*{flag}[^\n]*\n\Z")
        done = self.call(TOOL, "info", "chain:1", status=2, KOKKOS_NUM_THREADS="0")
        self.assertRegex(done.stderr, r"\Aerror: [^\n]*KOKKOS_NUM_THREADS[^\n]*\n\Z")
