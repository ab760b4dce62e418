import json
import shutil
import sys
from pathlib import Path

from support import BUILD, ROOT, Test

WEEKLY = ROOT / "scripts/weekly"

# Stands in for the benchmarks, so that no test depends on a clock. Each run of Longstride takes
# its time from the list in times.json, and the peer named "crasher" does what it says.
SCRIPTED = f"""#!{sys.executable}
import json, os, re, sys
names = ["fill/int8:1073741825/sweep/" + name for name in ("longstride", "crasher", "kokkos")]
if sys.argv[1] == "--platform":
    platform = dict(backend="Serial", device="A <b> CPU", driver="none", host_threads=1, kokkos=os.environ.get("VERSION", "4.5.0"))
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

    def test_unreadable_history_is_refused_and_kept(self):
        for text, cause in {
            "{": "is not JSON",
            '{"format_version": 99}': "format version 99",
        }.items():
            path = self.write("history/A-b-CPU/Serial/old.json", text)
            self.assertIn(cause, self.weekly([100], status=1).stderr)
            self.assertEqual([file.read_text() for file in path.parent.iterdir()], [text])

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
