import json

from support import BANNER, BUILD, ROOT, Test

EXAMPLE = BUILD / "bin/libgustavson.so"
# Every fault but the last leaves C unset.
FAULTY = """
#include <signal.h>
#include <unistd.h>
#include <longstride_peer.h>
const char* longstride_peer_description(void) { return "a|b\\n<i>"; }
void longstride_peer_release(struct LongstridePeerCsr* c) {}
const char* longstride_peer_multiply(const char* memory, const struct LongstridePeerCsr* a,
    const struct LongstridePeerCsr* b, struct LongstridePeerCsr* c) { %s; return 0; }
"""
FAULTS = {
    "crashes": "raise(SIGSEGV)",
    "hangs": "for (;;) pause()",
    "refuses": 'return "rows are too long"',
    "forgets": "",
    "cheats": "for (int i = 0; i < a->entry_count; ++i) a->values[i] = 0; *c = *a",
}


class LoadedPeers(Test):
    def library(self, name, source):
        path = self.folder / f"lib{name}.so"
        include = f"-I{ROOT}/perf_tests/peers"
        self.call("cc", "-shared", "-fPIC", include, self.write("peer.c", source), "-o", path)
        return path

    def faulty(self, *names):
        return [f"--peer={self.library(name, FAULTY % FAULTS[name])}" for name in names]

    def benchmark(self, *arguments, **options):
        self.write("matrices/a.mtx", BANNER + "2 2 3\n1 1 1\n2 1 3\n2 2 4\n")
        flags = ["--build", BUILD, "--output", "out", "--no-generated", "--only", "/a/product"]
        script = ROOT / "scripts/spgemm-benchmark"
        return self.call(script, "matrices", *flags, *arguments, **options)

    def test_each_peer_gets_a_row_in_the_benchmark(self):
        peers = [f"--peer={EXAMPLE}", *self.faulty(*FAULTS), "--peer-timeout=5"]
        table = self.benchmark(*peers, status=1).stdout
        self.assertRegex(table, r"\| a \| gustavson \| 4 \| 3 \| 32 \|.*×")
        self.assertRegex(table, r"\| a \| crashes .*failed: crashed: Segmentation")
        self.assertRegex(table, r"\| a \| hangs .*failed: hung")
        self.assertRegex(table, r"\| a \| refuses .*failed: rows are too long")
        self.assertRegex(table, r"\| a \| forgets .*is 0 x 0 with 0 entries, but must be 2 x 2")
        self.assertRegex(table, r"\| a \| cheats .*failed: the result is wrong")
        context = json.loads((self.folder / "out/spgemm.json").read_text())["context"]
        self.assertEqual(context["peer crashes"], "a|b <i>")
        self.assertIn("Gustavson's method on one thread", table)

    def test_the_survey_goes_on_after_a_crash_and_replays_with_the_peers(self):
        peers = [*self.faulty("crashes"), f"--peer=mine={EXAMPLE}"]
        flags = ["--build", BUILD, "--output", "out", "--seed", "3", "--only", "spgemm/stencil5"]
        self.call(ROOT / "scripts/survey", *flags, *peers)
        case = json.loads((self.folder / "out/survey.json").read_text())["cases"][0]
        self.assertIn("crashed", case["trials"]["product/crashes"]["error"])
        self.assertGreater(case["ratios"]["product"]["mine"], 0)
        self.assertIn(f"mine={EXAMPLE}", case["replay"])

    def test_a_library_that_cannot_serve_is_refused_at_once(self):
        for peer, cause in (
            ("none.so", "there is no file none.so"),
            (self.write("text.so", "text"), "text.so: file too short"),
            (self.library("empty", "int nothing;"), "symbol: longstride_peer_description"),
            (f"cusparse={EXAMPLE}", "is taken"),
        ):
            self.assertIn(cause, self.benchmark("--peer", peer, status=1).stderr)
            self.assertFalse((self.folder / "out").exists())
