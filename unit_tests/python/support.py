"""What the Python tests share. CTest sets LONGSTRIDE_BUILD_DIR."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LONGSTRIDE_BUILD_DIR", ROOT / "build/default"))
DATA = os.environ.get("LONGSTRIDE_DATA_DIR")
BANNER = "%%MatrixMarket matrix coordinate real general\n"
sys.path.insert(0, str(ROOT / "scripts"))


class Test(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="longstride test ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)
        return path

    def write_scripted_survey(self):
        source = Path(__file__).with_name("scripted_survey.py").read_text()
        self.write("bin/longstride_survey", f"#!{sys.executable}\n{source}")

    def call(self, *arguments, status=0, **variables):
        done = subprocess.run(
            [str(argument) for argument in arguments],
            capture_output=True,
            text=True,
            errors="replace",
            cwd=self.folder,
            env={**os.environ, **variables},
        )
        self.assertEqual(done.returncode, status, done.stdout[-3000:] + done.stderr[-3000:])
        return done
