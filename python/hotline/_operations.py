"""Timing records for the Operations view."""

from __future__ import annotations

import json
import os
import sys
import time
from types import TracebackType

DEFAULT_OUTPUT = "hotline-operations.jsonl"


class Operation:
    """One timed run. Inside the block, set `items` for a throughput, or `failed`."""

    def __init__(self, name: str, items: float | None, outputs: list[str]) -> None:
        self.name = name
        self.items = items
        self.failed = False
        self._outputs = outputs
        self._started = 0.0

    def __enter__(self) -> Operation:
        self.failed = False
        self._started = time.perf_counter()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        seconds = time.perf_counter() - self._started
        record: dict[str, object] = {
            "operation": str(self.name),
            "duration_ms": seconds * 1000,
            "success_rate": 0 if self.failed or _is_failure(error) else 1,
        }
        if self.items is not None and seconds > 0:
            record["throughput"] = float(self.items) / seconds
        for path in self._outputs:
            _append(path, json.dumps(record))


def operation(
    name: str, *, items: float | None = None, output: str | os.PathLike[str] | None = None
) -> Operation:
    """Time a `with` block and append a record of it. An exception counts as a failure.

    Records go to `output`, and to the recording under `hotline record`. With neither, they go to
    hotline-operations.jsonl in the working folder.
    """
    outputs = [] if output is None else [os.path.abspath(output)]
    recording = os.environ.get("HOTLINE_RECORDING")
    if recording:
        outputs.append(os.path.join(recording, "operations.jsonl"))
    return Operation(name, items, outputs or [os.path.abspath(DEFAULT_OUTPUT)])


def _is_failure(error: BaseException | None) -> bool:
    if isinstance(error, SystemExit):
        return error.code not in (None, 0)
    return error is not None and not isinstance(error, GeneratorExit)


def _append(path: str, line: str) -> None:
    """One write for each record, so that threads and processes do not mix their lines."""
    try:
        with open(path, "ab", buffering=0) as file:
            file.write(line.encode() + b"\n")
    except OSError as error:
        print(f"hotline: cannot write {path}: {error.strerror}", file=sys.stderr)
