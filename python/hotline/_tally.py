"""Adds up what cProfile measured, and saves or prints it."""

from __future__ import annotations

import cProfile
import marshal
import os
import pstats
import sys
import threading
import time
from typing import Any, Dict, Tuple

Key = Tuple[str, int, str]  # file, line and name
Stats = Dict[Key, Any]  # four figures, then the same four for each caller

OWN_FOLDER = os.path.dirname(__file__)

# A file is kept up to date after each call, until that costs more than this.
SAVING_ALLOWANCE_SECONDS = 0.1
SAVING_SHARE = 0.02


class Tally:
    """The figures of this process for one output."""

    def __init__(self, output: str | None, rows: int) -> None:
        self.output = output and _path_for_this_process(output)
        self.rows = rows
        self.recording = os.environ.get("HOTLINE_RECORDING")
        self.lock = threading.RLock()
        self.idle: list[cProfile.Profile] = []
        self.stats: Stats = {}
        self.started = time.monotonic()
        self.saving_seconds = 0.0

    def borrow_profiler(self) -> cProfile.Profile:
        with self.lock:
            return self.idle.pop() if self.idle else cProfile.Profile()

    def return_profiler(self, profiler: cProfile.Profile) -> None:
        with self.lock:
            self.idle.append(profiler)
            now = time.monotonic()
            allowance = SAVING_ALLOWANCE_SECONDS + SAVING_SHARE * (now - self.started)
            if (self.output or self.recording) and self.saving_seconds < allowance:
                self.save()
                self.saving_seconds += time.monotonic() - now

    def save(self) -> None:
        news: Stats = {}
        while self.idle:
            profiler = self.idle.pop()
            profiler.snapshot_stats()
            _add(news, _without_bookkeeping(profiler.stats))
        if not news:
            return
        _add(self.stats, news)
        try:
            if self.recording:
                _add_to_recording(self.recording, news)
            if self.output:
                _write(self.output, self.stats)
        except OSError as error:
            path = self.output or self.recording
            print(f"hotline: cannot write {path}: {error.strerror}", file=sys.stderr)
            self.saving_seconds = float("inf")  # one more try, at exit

    def finish(self) -> None:
        with self.lock:
            self.save()
            if self.stats and not self.output and not self.recording:
                table = pstats.Stats(stream=sys.stderr)
                vars(table)["stats"], self.stats = self.stats, {}
                table.get_top_level_stats()
                table.sort_stats("tottime").print_stats(self.rows)


def _path_for_this_process(path: str) -> str:
    """Workers each get a file of their own, so as not to overwrite each other's."""
    multiprocessing = sys.modules.get("multiprocessing")
    if not multiprocessing or not multiprocessing.parent_process():
        return path
    stem, extension = os.path.splitext(path)
    return f"{stem}.{os.getpid()}{extension}"


def _is_own(key: Key) -> bool:
    return os.path.dirname(key[0]) == OWN_FOLDER


def _without_bookkeeping(stats: Stats) -> Stats:
    """Leave out switching the profiler on and off. Marks inside marks stay, under one name."""
    unwanted = {
        key
        for key, entry in stats.items()
        if not entry[4] and (_is_own(key) or "_thread.RLock" in key[2])
    }
    while True:
        called_only_by_them = {
            key
            for key, entry in stats.items()
            if key not in unwanted and entry[4] and unwanted.issuperset(entry[4])
        }
        if not called_only_by_them:
            break
        unwanted |= called_only_by_them

    def renamed(key: Key) -> Key:
        return ("<hotline>", key[1], key[2]) if _is_own(key) else key

    return {
        renamed(key): (*figures, {renamed(by): callers[by] for by in callers.keys() - unwanted})
        for key, (*figures, callers) in stats.items()
        if key not in unwanted
    }


def _add(total: Stats, more: Stats) -> None:
    for key, entry in more.items():
        total[key] = getattr(pstats, "add_func_stats")(total[key], entry) if key in total else entry


def _write(path: str, stats: Stats) -> None:
    """Whoever is watching the file never sees half of it."""
    unfinished = f"{path}.{os.getpid()}.new"
    with open(unfinished, "wb") as file:
        marshal.dump(stats, file)
    os.replace(unfinished, path)


def _add_to_recording(folder: str, news: Stats) -> None:
    """Every process of the program adds to the one file."""
    import fcntl  # not on Windows, and nor is hotline record

    path = os.path.join(folder, "marked.prof")
    with open(path + ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stats: Stats = {}
        if os.path.exists(path):
            with open(path, "rb") as file:
                stats = marshal.load(file)
        _add(stats, news)
        _write(path, stats)
