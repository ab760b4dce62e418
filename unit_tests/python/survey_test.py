import json
import math
import re
import shlex
from collections import Counter
from xml.etree import ElementTree

from support import BUILD, ROOT, Test

from suites.measurements import Summary
from suites.surveys.catalogue import SURVEYS, drawn_cases
from suites.surveys.worker import Refused, Worker

SURVEY = ROOT / "scripts/survey"


def inputs(survey, seed=3, on_host=False):
    return [case.input for _, case in drawn_cases(seed, on_host, [survey])]


class Draws(Test):
    def test_a_seed_gives_the_same_cases_and_another_gives_others(self):
        self.assertEqual(inputs(""), inputs(""))
        for survey in SURVEYS:
            shared = set(inputs(survey)) & set(inputs(survey, seed=4))
            # These have fixed cases, or few sizes to draw from.
            self.assertLess(
                len(shared), {"half": 5, "batch": 17, "hooks": 12}.get(survey, 3), survey
            )

    def test_gemm_shapes_keep_their_limits(self):
        for seed in range(5):
            cases = [case for _, case in drawn_cases(seed, False, ["gemm"])]
            self.assertEqual(
                sorted(Counter(tuple(case.groups) for case in cases).values()), [25] * 4 + [50] * 4
            )
            for case in (case for case in cases if "any shape" in case.groups):
                m, n, k = map(int, case.input.split(":")[1].split("x"))
                elements = m * k + k * n + m * n
                self.assertTrue(elements <= 2.5e8 and m * n * k <= 1e11, case)
                self.assertTrue(elements >= 4e6 or m * n * k >= 5e8, case)

    def test_permutations_have_their_size_and_move_an_axis(self):
        for on_host, wanted in ((False, 6e8), (True, 6e7)):
            self.assertEqual(len(inputs("permutation", on_host=on_host)), 120)
            for name in inputs("permutation", on_host=on_host):
                kind, extents, order = name.split(":")
                size = int(kind.split("_")[0]) if kind[0].isdigit() else 8
                size *= math.prod(map(int, extents.split("x")))
                self.assertAlmostEqual(size / wanted, 1, delta=0.05)
                self.assertNotEqual(order.split(","), sorted(order.split(",")))

    def test_a_whole_name_chooses_nothing_else(self):
        for name in SURVEYS:
            self.assertLessEqual(
                {survey.name for survey, _ in drawn_cases(3, True, [name])}, {name}
            )
        for name in inputs("spgemm"):
            self.assertEqual(inputs(f"spgemm/{name}"), [name])

    def test_the_figures_of_a_summary(self):
        summary = Summary("gemm", "product", "peer", [2.0**power for power in range(20, -1, -1)])
        self.assertAlmostEqual(summary.mean, 1024)
        self.assertEqual(summary.tenth_percentile, 4)


class ScriptedSurvey(Test):
    def survey(self, *arguments, faults=None, **options):
        self.write_scripted_survey()
        self.done = self.call(
            *(SURVEY, "--build", self.folder, "--output", "out", "--seed", 3, *arguments),
            FAULTS=json.dumps(faults or {}),
            **options,
        )
        return json.loads((self.folder / "out/survey.json").read_text())

    def test_a_peer_counts_in_its_fastest_setting_and_the_worst_case_replays(self):
        slow = inputs("solve", on_host=True)[5]
        result = self.survey("--only", "solve", SLOW_CASE=slow, SLOW_TIME="8")
        summary = result["summaries"][0]
        self.assertEqual((summary["cases"], summary["tenth_percentile"]), (23, 2))
        self.assertAlmostEqual(summary["geometric_mean"], 2 * 8 ** (-1 / 23))
        self.assertEqual(summary["least"], 0.25)
        commands = re.findall(r"× peer \(fast\), \d ms: (.*)", self.done.stdout)
        self.assertEqual(len(commands), 10)
        self.assertIn("[23/23] solve/", self.done.stderr)

        self.assertIn("PASSED: 1 cases", self.call(*shlex.split(commands[0])).stdout)
        replayed = json.loads((self.folder / "out/replay/survey.json").read_text())
        self.assertEqual([case["input"] for case in replayed["cases"]], [slow])

    def test_a_peer_that_crashes_or_hangs_costs_only_its_own_row(self):
        first, second = (f"solve/{name}" for name in inputs("solve", on_host=True)[:2])
        for fault, cause in {
            "crash": r"failed: crashed: Abort.* \(last words\)",
            "hang": "failed: stopped with no result after 1 s",
            "failed: out of memory": "failed: out of memory",
        }.items():
            result = self.survey(
                *("--only", first, "--only", second, "--peer-timeout", 1),
                faults={"peer:slow": fault},
            )
            self.assertRegex(self.done.stdout, f"{second}/solve/peer:slow +{cause}")
            self.assertEqual([case["ratios"]["solve"]["peer"] for case in result["cases"]], [2, 2])

    def test_anybodys_wrong_result_and_our_crash_fail_the_run(self):
        wrong = "failed: the result is wrong"
        for faults in ({"longstride": wrong}, {"peer:fast": wrong}, {"longstride": "crash"}):
            result = self.survey("--only", "/stencil5:", faults=faults, status=1)
            self.assertIn(f"/{next(iter(faults))}: failed", result["problems"][0])
            self.assertEqual(result["unfinished_cases"], 0)

    def test_peers_are_timed_in_the_operations_that_our_crash_has_skipped(self):
        faults = {"longstride": "crash"}
        result = self.survey(
            "--only", "solve", faults=faults, LATER_OPERATIONS="analysis", status=1
        )
        trials = result["cases"][1]["trials"]
        self.assertIn("skipped", trials["analysis/longstride"]["error"])
        self.assertEqual(trials["analysis/peer:fast"]["median_milliseconds"], 2)

    def test_a_run_that_is_cut_off_keeps_its_cases_but_makes_no_page(self):
        result = self.survey("--only", "solve", faults={"longstride": "end the run"}, status=1)
        self.assertEqual((len(result["cases"]), result["unfinished_cases"]), (1, 22))
        refusal = self.call(ROOT / "scripts/performance-page", "out/survey.json", status=1)
        self.assertIn("cut off", refusal.stderr)

    def test_peers_can_be_left_out(self):
        result = self.survey("--only", "solve", "--no-peers")
        self.assertEqual(
            {tuple(case["trials"]) for case in result["cases"]}, {("solve/longstride",)}
        )

    def test_a_text_that_chooses_nothing_is_refused(self):
        self.write_scripted_survey()
        done = self.call(SURVEY, "--build", ".", "--output", "out", "--only", "fft", status=1)
        self.assertIn("no case has 'fft'", done.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_the_manual_and_the_readme_take_their_figures_from_it(self):
        self.survey()
        marker = "<!-- scripts/performance-page writes everything below. -->\n"
        other = "\n## Named cases: Another machine\n\nIts figures.\n"
        page = self.write("docs/performance.md", f"# Method\n{marker}{other}")
        readme = self.write(
            "README.md", "A\n<!-- scripts/performance-page writes this table. -->\n<!-- end -->\nB"
        )
        for _ in range(2):
            self.call(ROOT / "scripts/performance-page", "--docs", "docs", "out/survey.json")
        self.assertEqual(page.read_text().count("| GEMM: float | peer | 75 | 2.00× |"), 1)
        self.assertTrue(page.read_text().endswith(other))
        self.assertRegex(readme.read_text(), r"(?s)\AA.*\| GEMM \| 2.00× peer \(least 2.00×\).*B\Z")
        chart = ElementTree.parse(self.folder / "docs/speed.svg")
        self.assertEqual(len(chart.findall(".//{*}circle")), 300 + 120 + 23 + 23 + 27 + 6 + 60)


class Calibrate(Test):
    def calibrate(self, program, status):
        self.write("bin/longstride_calibrate", f"#!/bin/sh\n{program}\n").chmod(0o755)
        script = ROOT / "scripts/calibrate"
        return self.call(script, "--build", ".", "--output", "out", status=status)

    def test_it_writes_the_header_of_its_build(self):
        self.calibrate("echo costs_without_mma", 0)
        header = self.folder / "out/costs_without_mma.hpp"
        self.assertEqual(header.read_text(), "costs_without_mma\n")

    def test_a_failure_keeps_the_old_costs(self):
        header = self.write("out/costs_with_mma.hpp", "old")
        done = self.calibrate("echo costs_with_mma; exit 1", 1)
        self.assertIn("nothing was written", done.stderr)
        self.assertEqual(header.read_text(), "old")


class RealSurvey(Test):
    def test_every_contender_is_right_on_each_kind_of_case(self):
        cases = {
            "gemm": [
                f"{scalar}:{shape}"
                for scalar, shapes in {
                    "double": ("33x17x300:TN:beta1", "1x1x999:NN:beta0"),
                    "float": ("33x1x300:TT:beta1",),
                    "complex128": ("1x17x300:NT:beta0", "5x854049x6:NT:beta0"),
                    "complex64": ("33x17x1:NT:beta1",),
                }.items()
                for shape in shapes
            ],
            "batch": ["double:9x3x4x5:right", "complex64:9x3x4x5:left:shared"],
            "mixed": ["float_into_double:33x17x300:TN", "double_into_complex128:9x1x7:NT"],
            "permutation": [
                "1_byte:2x3x4x5x6x7:5,2,0,1,4,3",
                "2_bytes:70x33:1,0",
                "16_bytes:7x33x9:1,0,2",
                "double_to_float:7x33x9:2,0,1",
                "float_to_double:7x33x9:1,2,0",
            ],
            "solve": ["ilu7:6:1", "upper:cholesky:20"],
            "ilu": ["nodes:4:3", "arrow:50"],
            "ilu_k": ["1:saddle5:5", "2:mesh:90:12:1"],
            "assembly": ["hexahedra:3:1:ordered", "tetrahedra:2:3:shuffled"],
            "dense_lu": ["random:9x2", "hilbert:5x9", "graded:3x35"],
            "spgemm": ["multigrid_r:7*multigrid_ap:7", "random:90:20:3^T*random:90:20:3"],
            "spmv": ["stencil7:9", "multigrid_p:9", "arrow:3000"],
            "vectors": ["double:5001x1", "complex64:700x3:row_major"],
            "add": ["arrow:3000+chain:3000", "roads:500+roads:500^T"],
            "cg": ["stencil5:20", "stencil7:6"],
            "calls": [
                "gemm:double:9x5x7:TN:beta1:pad3",
                "vectors:1001",
                "spmv:mesh:90:12:3",
                "plans:stencil5:7",
            ],
        }
        worker = Worker(BUILD / "bin/longstride_survey", {})
        self.addCleanup(worker.stop)
        for survey, names in cases.items():
            for name in names:
                trials = worker.ask(60, "open", survey, name)
                # Without Kokkos Kernels, a CPU has no other solver.
                self.assertGreater(len(trials), 0 if survey == "cg" else 1)
                for number, trial in enumerate(trials):
                    with self.subTest(case=name, trial=trial):
                        self.assertRegex(worker.ask(60, "time", number, 2, 9)[0], "^seconds=")
        with self.assertRaisesRegex(Refused, "skipped: .*needs"):
            worker.ask(60, "open", "solve", "dense:900000000")

    def test_solvers_report_their_iterations(self):
        smallest = [f"--only=cg/{inputs('cg', on_host=where)[0]}" for where in (False, True)]
        done = self.call(SURVEY, "--build", BUILD, "--output", "out", "--seed", 3, *smallest)
        self.assertRegex(done.stdout, r"cg/stencil5:\d+ +Longstride +[1-9]\d+ ")

    def test_a_drawn_case_runs_and_records_how_to_repeat_it(self):
        self.call(SURVEY, "--build", BUILD, "--output", "out", "--only", "solve/tree")
        result = json.loads((self.folder / "out/survey.json").read_text())
        self.assertEqual(
            set(result["cases"][0]["ratios"]),
            {
                "solve",
                "shared",
                "analysis",
                "update_values",
                "update_unchecked",
                "8_column_major",
                "8_row_major",
            },
        )
        self.assertIn("-Wshadow", result["context"]["flags"])
        self.assertRegex(result["context"]["compiler"], r"\w+ \d+\.\d")
        self.assertRegex(result["context"]["commit"], r"^([0-9a-f]{12,}(-dirty)?|unknown)$")
        self.assertIn("OMP_PROC_BIND=", result["context"]["thread_binding"])
