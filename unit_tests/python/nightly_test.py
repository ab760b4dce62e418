import json
import shlex
import sys
from xml.etree import ElementTree

from support import BUILD, ROOT, Test

NIGHTLY = ROOT / "scripts/nightly"
MERGE = ROOT / "scripts/nightly-merge"

# Stands in for the test program. Each case does what its name says.
MISBEHAVING = f"""#!{sys.executable}
import os, sys, time
if sys.argv[1] == "--platform":
    print("platform\\tbackend\\tSerial")
elif sys.argv[1] == "--gtest_list_tests":
    print("Fake.", "  Sweep/crashes", "  Sweep/hangs", "  Sweep/passes  # note", "  Sweep/quits", sep="\\n")
elif sys.argv[1].endswith("crashes"):
    print("<\\x1b>", flush=True)
    os.abort()
elif sys.argv[1].endswith("hangs"):
    time.sleep(60)
elif sys.argv[1].endswith("passes"):
    open(sys.argv[2].partition("xml:")[2], "w").write("<testsuites/>")
"""


class Nightly(Test):
    def nightly(self, *arguments, build=BUILD, **options):
        return self.call(NIGHTLY, "--build", build, "--output", "out", *arguments, **options)

    def test_a_crash_or_hang_fails_that_case_alone(self):
        program = self.write("bin/longstride_large_tests", MISBEHAVING)
        summary = self.nightly("--timeout", "2", build=self.folder, status=1).stdout
        self.assertIn("FAILED: 1 passed, 3 failed", summary)
        self.assertIn(
            f"replay: env LONGSTRIDE_SWEEP=full {shlex.quote(str(program))} --gtest_filter=Fake.Sweep/hangs",
            summary,
        )
        failures = ElementTree.parse(self.folder / "out/nightly.xml").iterfind(".//failure")
        self.assertEqual(
            [failure.get("message").split()[0] for failure in failures],
            ["crashed:", "hung:", "ended"],
        )

    def test_the_soak_is_seeded_and_replays(self):
        def cases():
            self.nightly(
                "--only",
                "Soak.Random/fill",
                "--minutes",
                "0.00001",
                "--seed",
                "5",
                LONGSTRIDE_MAX_MEMORY="300M",
            )
            return json.loads((self.folder / "out/nightly.json").read_text())["cases"]

        first = cases()[0]
        self.assertEqual(cases()[0]["replay"], first["replay"])
        self.assertIn("[  PASSED  ] 1 test", self.call("sh", "-c", first["replay"]).stdout)

    def test_a_run_that_skips_everything_fails(self):
        summary = self.nightly(
            "--only", "fill_around", "--only", "copy_5e9", status=1, LONGSTRIDE_MAX_MEMORY="1M"
        ).stdout
        self.assertIn(" 4 skipped", summary)
        self.assertRegex(summary, r"fill_around_2_31: needs 2.0 GiB, has 960.0 KiB")
        self.assertRegex(summary, r"host .*backend .*device .*driver .*kokkos \d.*kokkos_kernels")

    def test_another_backend_or_a_missing_build_is_refused(self):
        self.assertIn("not on Abacus", self.nightly("--require-backend", "Abacus", status=1).stderr)
        self.assertIn("is not built", self.nightly(build=self.folder, status=1).stderr)
        self.nightly("--shard", "3/2", status=2)
        self.assertFalse((self.folder / "out").exists())

    def test_the_merge_needs_every_shard_of_one_seed(self):
        self.write(
            "bin/longstride_large_tests",
            MISBEHAVING.replace('"  Sweep/crashes", "  Sweep/hangs"', '"  Sweep/also_passes"'),
        )

        def shard(index, seed):
            self.nightly(
                "--only", "passes", "--shard", f"{index}/2", "--seed", seed, build=self.folder
            )

        shard(1, 7)
        self.assertIn("shard 2/2 left no result", self.call(MERGE, "out", 2, status=1).stdout)
        shard(2, 8)
        self.assertIn("different runs", self.call(MERGE, "out", 2, status=1).stdout)
        shard(2, 7)
        self.assertIn("PASSED: 2 passed", self.call(MERGE, "out", 2).stdout)
