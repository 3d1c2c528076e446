"""Large profiles, generated once and kept in the build folder."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
FOLDER = Path("bench-data")


class Kind(NamedTuple):
    name: str
    size_mb: float
    times_md5sum: float  # the targets of a whole report
    memory_per_byte: float

    def __str__(self):
        return f"{self.name}, {self.size_mb:g} MB"


KINDS = [
    Kind("collapsed", 100, 2.5, 0.6),
    Kind("scalene", 100, 2, 0.25),
    Kind("trace", 100, 5, 0.6),
    Kind("pstats", 20, 6, 3.5),
    Kind("pprof", 20, 8, 3.5),
]


def large(kind, seed=1):
    """The path of a profile. Two seeds give two runs of one program."""
    path = FOLDER / f"{kind.name}-{kind.size_mb:g}-{seed}"
    if not summary_path(path).exists():
        print(f"Generating {path}", file=sys.stderr)
        FOLDER.mkdir(exist_ok=True)
        command = [sys.executable, HERE / "make-large", kind.name, str(kind.size_mb), path]
        summary_path(path).write_bytes(subprocess.check_output([*command, "--seed", str(seed)]))
    return path


def summary_path(path):
    return Path(f"{path}.json")


def summary(path):
    """What the generator says that it wrote."""
    return json.loads(summary_path(path).read_text())


def uncompressed(path):
    if "uncompressed_bytes" not in summary(path):
        return path
    plain = Path(f"{path}.plain")
    with gzip.open(path) as source, plain.open("wb") as target:
        shutil.copyfileobj(source, target)
    return plain
