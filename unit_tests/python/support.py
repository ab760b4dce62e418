"""What the Python tests share. CTest sets LONGSTRIDE_BUILD_DIR."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LONGSTRIDE_BUILD_DIR", ROOT / "build/default"))
DATA = os.environ.get("LONGSTRIDE_DATA_DIR")
BANNER = "%%MatrixMarket matrix coordinate real general\n"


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
