"""Attaches the sampler of Python 3.15 to a program that is about to start.

    sampler.py OUTPUT PID    closes its input when it is ready, which lets the program start
    sampler.py check PID     fails if the process cannot be read
"""

import importlib
import os
import signal
import sys
import time

PATIENCE_SECONDS = 10

command_line = importlib.import_module("profiling.sampling.cli")


def run(*arguments: str) -> None:
    sys.argv[1:] = arguments
    command_line.main()


def keep_whole_paths() -> None:
    """The gecko writer cuts paths to their last part, by which source cannot be found."""
    base_name = os.path.basename
    setattr(os.path, "basename", lambda path: path if os.path.isfile(path) else base_name(path))


def record(output: str, pid: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # sampling ends when the program does
    keep_whole_paths()
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return run("attach", "--all-threads", "--gecko", "-r", "500", "-o", output, pid)
        except (SystemExit, OSError, RuntimeError):  # its interpreter is not up yet
            if time.monotonic() > deadline:
                raise
            time.sleep(0.002)


if __name__ == "__main__":
    if sys.argv[1] == "check":
        run("dump", sys.argv[2])
    else:
        record(*sys.argv[1:])
