"""Runs commands, and prints what they cost as rows of a Markdown table."""

import subprocess
import sys
from typing import NamedTuple

MB = 1e6


class Cost(NamedTuple):
    seconds: float  # of CPU, user and system
    memory: float  # peak resident bytes


def run(command):
    done = subprocess.run(
        ["tests/bench/usage", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        sys.exit(f"bench: {command[0]} failed: {done.stderr}")
    seconds, kilobytes = done.stderr.split()[-2:]
    return Cost(float(seconds), int(kilobytes) * 1024)


def best_costs(runs, *commands):
    """The best cost of each. They take turns, so that a busy spell slows them alike."""
    rounds = [[run(command) for command in commands] for _ in range(runs)]
    return [Cost(*map(min, zip(*costs))) for costs in zip(*rounds)]


class Table:
    def __init__(self):
        self.misses = 0
        print("| Input | What is measured | Figure | At most | Notes |\n|---|---|--:|--:|---|")

    def row(self, subject, what, figure, limit, unit="", notes=""):
        shown = f"{figure:.3g}{unit}" if figure < 1000 else f"{figure:,.0f}{unit}"
        if figure > limit:
            self.misses += 1
            shown = f"**{shown}, missed**"
        print(f"| {subject} | {what} | {shown} | {limit:,g}{unit} | {notes} |", flush=True)
