import json
import os
import shutil
import sys
from pathlib import Path

from support import BANNER, BUILD, ROOT, Test

WEEKLY = ROOT / "scripts/weekly"

# Stands in for the benchmarks, so that no test depends on a clock. Each run of Longstride takes
# its time from the list in times.json, and the peer named "crasher" does what it says.
SCRIPTED = f"""#!{sys.executable}
import json, os, re, sys
names = ["fill/int8:1073741825/sweep/" + name for name in ("longstride", "crasher", "kokkos")]
if sys.argv[1] == "--platform":
    platform = dict(backend="Serial", device=os.environ.get("DEVICE", "A <b> CPU"), driver="none", host_threads=1, kokkos=os.environ.get("VERSION", "4.5.0"))
    sys.exit(print(*("platform\\t%s\\t%s" % item for item in platform.items()), sep="\\n"))
if sys.argv[1] == "--benchmark_list_tests":
    sys.exit(print(*(name + "/manual_time" for name in names), sep="\\n"))
names = [name for name in names if re.match(sys.argv[1].partition("=")[2], name + "/")]
if any("crasher" in name for name in names):
    os.abort()
times = json.load(open("times.json"))
time = times.pop(0) if "longstride" in names[0] else 200
json.dump(times, open("times.json", "w"))
entries = [dict(name=names[0], run_type="iteration", real_time=time + noise, bytes=1e9) for noise in (-1, 0, 1)]
json.dump(dict(context=dict(), benchmarks=entries), open(sys.argv[3].partition("=")[2], "w"))
"""


class Weekly(Test):
    def weekly(self, times, *arguments, **options):
        self.write("bin/longstride_benchmarks", SCRIPTED)
        self.write("times.json", json.dumps(times))
        return self.call(
            WEEKLY,
            "--build",
            self.folder,
            "--output",
            "out",
            "--history",
            "history",
            *arguments,
            **options,
        )

    def test_a_planted_slowdown_fails_until_it_is_accepted(self):
        self.weekly([100])
        self.weekly([100])
        for _ in range(3):
            self.assertIn("1.20 times as long", self.weekly([120, 120], status=1).stdout)
        self.weekly([120], "--accept")
        self.weekly([120])

    def test_small_noisy_and_passing_slowdowns_pass(self):
        self.weekly([100])
        self.weekly([104])
        self.weekly([130, 100])
        self.weekly([125])
        self.weekly([160, 160], status=1)

    def test_the_report_stands_alone_and_marks_versions(self):
        self.weekly([100])
        self.weekly([100], VERSION="5.0.0")
        report = (self.folder / "out/report.html").read_text()
        for expected in (
            "A &lt;b&gt; CPU",
            "kokkos 4.5.0 → 5.0.0",
            "2.00×",
            "failed: crashed",
            "<svg",
        ):
            self.assertIn(expected, report)
        self.assertNotRegex(report, "src=|href=")

    def test_stored_history_still_counts(self):
        shutil.copytree(Path(__file__).with_name("history_format_1"), self.folder / "history")
        self.assertIn("1.50 times as long", self.weekly([150, 150], status=1).stdout)

    def test_a_damaged_or_foreign_file_is_named_and_costs_no_result(self):
        shutil.copytree(Path(__file__).with_name("history_format_1"), self.folder / "history")
        good = next(self.folder.glob("history/*/*/*.json")).read_text()
        texts = [
            good[:100],
            "",
            "[]",
            "[" * 100_000,
            '{"format_version": 99}',
            '{"format_version": 1, "cases": []}',
            good.replace('"real_time": 100', '"real_time": 0'),
            good.replace('"real_time": 100', '"real_time": "soon"'),
            good.replace('"name"', '"title"'),
            good.replace('"host_threads"', '"threads"'),
            good.replace('"regressions": {}', '"regressions": null'),
            good.replace('"accepted"', '"surveys": [{"survey": "fft"}], "accepted"'),
        ]
        paths = [self.write(f"history/A-b-CPU/Serial/{n}.json", t) for n, t in enumerate(texts)]
        (self.folder / "history/A-b-CPU/Serial/folder.json").mkdir()
        done = self.weekly([150, 150], status=1)
        self.assertIn("1.50 times as long", done.stdout)
        report = (self.folder / "out/report.html").read_text()
        for name in [path.name for path in paths] + ["folder.json"]:
            self.assertIn(f"Serial/{name}", done.stderr)
            self.assertIn(f"Serial/{name}", report)
        self.assertEqual([path.read_text() for path in paths], texts)
        self.assertEqual(len(list(self.folder.glob("history/*/*/20*.json"))), 2)
        self.weekly([100])

    def test_an_arm_processor_is_named_and_keeps_its_history(self):
        stored = next(Path(__file__).with_name("history_format_1").rglob("*.json"))
        self.write(f"history/unknown/Serial/{stored.name}", stored.read_text())
        tools = self.write("tools/lscpu", "#!/bin/sh\necho '  Model name:   Neoverse-V2'").parent
        done = self.weekly(
            [150, 150], status=1, DEVICE="unknown", PATH=f"{tools}:{os.environ['PATH']}"
        )
        self.assertIn("1.50 times as long", done.stdout)
        self.assertIn("history/Neoverse-V2/Serial", done.stdout)

    def test_the_surveys_are_tracked_case_by_case_and_in_the_mean(self):
        self.write_scripted_survey()

        def verdict(*arguments, **options):
            return self.weekly([], "--only", "solve", *arguments, **options).stdout

        verdict()
        verdict(SLOW_CASE="tree", SLOW_TIME="1.2")
        self.assertRegex(
            verdict(SLOW_CASE="arrow", SLOW_TIME="1.5", status=1),
            r"FAILED.*\nsolve survey/arrow:\d+/solve/longstride: takes 1.50 times",
        )
        for _ in range(2):
            self.assertRegex(verdict(OUR_TIME="1.1", status=1), "mean of 23 cases.* 1.09 times")
        verdict("--accept", OUR_TIME="1.1")
        verdict(OUR_TIME="1.1")
        report = (self.folder / "out/report.html").read_text()
        places = [report.index(text) for text in ("Passed", "Solve against peer", "<table")]
        self.assertEqual(places, sorted(places))

    def test_files_of_one_name_get_a_row_each(self):
        for name in ("x/a[1].mtx", "y/a[1].mtx"):
            self.write(f"matrices/{name}", BANNER + "2 2 1\n2 1 3\n")
        self.call(
            *(WEEKLY, "--build", BUILD, "--output", "out", "--matrices", "matrices"),
            *("--only", "a[1].mtx/1_column", "--only", "a[1].mtx/product", "--repetitions", 1),
        )
        report = (self.folder / "out/report.html").read_text()
        self.assertNotIn("not measured", report)
        for name in ("x/a[1].mtx", "y/a[1].mtx"):
            for operation in ("1 column", "product"):
                self.assertIn(f"<td>{name}</td><td>{operation}</td>", report)

    def test_the_real_benchmarks_run_and_make_the_performance_page(self):
        self.call(
            WEEKLY,
            "--build",
            BUILD,
            "--output",
            "out",
            "--only",
            "chain:100000/1_column",
            "--repetitions",
            "2",
        )
        self.write("docs/performance.md", "# Method\n")
        self.call(
            ROOT / "scripts/performance-page",
            "--docs",
            "docs",
            *self.folder.glob("out/history/*/*/*.json"),
        )
        self.assertRegex(
            (self.folder / "docs/performance.md").read_text(),
            r"(?s)\A# Method.*\| chain:100000 \| 1 column \|",
        )
