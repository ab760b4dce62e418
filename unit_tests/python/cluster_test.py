import json
import os
import sys

from support import BANNER, BUILD, ROOT, Test

# Stands in for Slurm. It logs each submission, and runs a copy of the script at once.
SBATCH = f"""#!{sys.executable}
import json, os, shutil, subprocess, sys
with open("submitted", "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
count = next(n for n, word in enumerate(sys.argv[1:]) if not word.startswith("--"))
flags = dict(word.partition("=")[::2] for word in sys.argv[1 : count + 1])
shutil.copy(sys.argv[count + 1], "copy")
tasks = int(flags.get("--array", "1-1")[2:])
for task in range(1, tasks + 1):
    os.environ.update(SLURM_ARRAY_TASK_ID=str(task), SLURM_ARRAY_TASK_COUNT=str(tasks))
    with open(flags["--output"].replace("%a", str(task)), "w") as log:
        status = subprocess.call(["bash", "copy", *sys.argv[count + 2 :]], stdout=log, stderr=log)
print("17;cluster")
sys.exit(status if "--wait" in flags else 0)
"""


class Cluster(Test):
    def install(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved") / "bin"

    def submit(self, script, *arguments, job="", **options):
        tools = self.write("tools/sbatch", SBATCH).parent
        submitted = self.write("submitted", "")
        self.done = self.call(
            *(script, 2, "nights", "--minutes", 0, *arguments),
            PATH=f"{tools}:{os.environ['PATH']}",
            SLURM_JOB_ID=job,
            **options,
        )
        return [json.loads(line) for line in submitted.read_text().splitlines()]

    def test_the_suites_run_from_a_moved_prefix(self):
        commands = self.install()
        self.write("matrices/a.mtx", BANNER + "1 1 1\n1 1 2\n")
        self.call(commands / "longstride-survey", "--only", "solve/tree")
        self.call(commands / "longstride-weekly", "--only", "chain:100000/analysis")
        self.call(commands / "longstride-spgemm-benchmark", "matrices", "--no-generated")
        for result in ("survey/survey.json", "weekly/report.html", "spgemm/spgemm.md"):
            self.assertTrue((self.folder / "longstride-results" / result).exists(), result)
        self.submit(commands / "longstride-slurm-nightly", "--only", "Geometry")
        self.assertIn("PASSED", self.done.stdout)

    def test_inside_a_job_nothing_waits_and_the_merge_follows_the_shards(self):
        script = ROOT / "scripts/slurm/nightly"
        shards, merge = self.submit(script, "--build", "missing", job="5")
        self.assertNotIn("--wait", shards + merge)
        self.assertIn("--dependency=afterany:17", merge)
        self.assertIn("left no result", next(self.folder.glob("nights/*/merge.log")).read_text())

        self.submit(script, "--build", "missing", status=1)
        self.assertIn("shard 2/2 left no result", self.done.stdout)
