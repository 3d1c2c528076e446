"""What the command-line and terminal tests share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TOP = Path(os.environ.get("HOTLINE_TOP", Path(__file__).parents[2])).resolve()
HOTLINE = str(Path(os.environ.get("HOTLINE", TOP / "build" / "hotline")).resolve())
SAMPLES = TOP / "sample-profiles"
DATA = TOP / "tests" / "data"


class HotlineTest(unittest.TestCase):
    """Runs hotline in a folder of its own, away from the user's configuration."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        unwanted = {"COLUMNS", "LINES", "NO_COLOR", "VISUAL", "EDITOR", "TMUX", "PYTHONPATH"}
        self.environment = {k: v for k, v in os.environ.items() if k not in unwanted}
        self.environment.update(XDG_CONFIG_HOME=str(self.folder / "config"), LC_ALL="C.UTF-8")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def hotline(self, *arguments, status=0, stdin=b"", **environment):
        """Check the exit status, and return the process with its output as text."""
        done = subprocess.run(
            [HOTLINE, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env={**self.environment, **environment},
            timeout=120,
            check=False,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def json(self, *arguments, **keywords):
        return json.loads(self.hotline(*arguments, "--json", **keywords).stdout)

    def source(self, *arguments, **keywords):
        """The JSON report of the first input, with every row."""
        return self.json("report", "--top", "1000000", *arguments, **keywords)["sources"][0]

    def assert_refused(self, *arguments, saying, **keywords):
        self.assertIn(saying, self.hotline(*arguments, status=2, **keywords).stderr)
