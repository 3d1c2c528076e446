"""Text from a profile, its source or its file's name stays text in every report and error."""

import csv
import io
import json
import re

from harness import HotlineTest

CONTROLS = "\x1b]title\x07\x1b[2J\x9b2J\x08\u202e\u2066\u200f\u061c\u2028"
MARKUP = "<img src=x>[a](//b)**c**`d|@e"
EVIL = f"=EVIL{CONTROLS}{MARKUP}"
ANY_CONTROL = "[\0-\t\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"
CODE_SPAN = r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)"


def stacks(weight):
    return "".join(f"thread ({id}): {EVIL};{EVIL} ({EVIL}.py:1) {weight}\n" for id in (1, 2))


def scalene(weight):
    line = {"lineno": 1, "line": EVIL, "n_cpu_percent_python": 99, "n_peak_mb": weight,
            "n_malloc_mb": weight, "n_gpu_percent": 50}
    file = {"lines": [line], "functions": [line], "leaks": {"1": {"likelihood": 0.99}}}
    run = {"elapsed_time_sec": weight, "max_footprint_mb": weight, "max_footprint_fname": EVIL}
    return json.dumps({**run, "max_footprint_lineno": 1, "files": {EVIL: file}})


def trace(weight):
    span = {"ph": "X", "name": EVIL + "\n# x", "ts": 0, "dur": weight * 1e4, "pid": EVIL}
    name = {"ph": "M", "name": "thread_name", "pid": EVIL, "tid": 1, "args": {"name": EVIL}}
    return json.dumps([name, {**span, "tid": 1}, {**span, "tid": EVIL, "cat": "kernel"}])


def operations(weight):
    return (json.dumps({"operation": EVIL, "duration_ms": weight}) + "\n") * 30


def counters(weight):
    rows = f"Top opcodes:\n  {EVIL} {weight} (50.0%)\n\nTop builtins:\n  {EVIL} {weight}\n"
    return f"── VM Profile ──\nTotal opcodes: {2 * weight}\n\n{rows}{'─' * 48}\n"


def events(weight):
    return f"events: {EVIL.replace(' ', '_')}\nob={EVIL}\nfn={EVIL}\n1 {weight}\n"


TABLES = {
    stacks: ["functions", "lines", "files"],
    scalene: ["lines", "leaks"],
    trace: ["functions"],
    operations: ["operations"],
    counters: ["opcodes"],
    events: ["functions"],
}


class HostileTextTest(HotlineTest):
    def commands(self):
        """A report on one input, one on two, and a comparison, for each kind of profile."""
        self.write(f"{EVIL}.py", EVIL)
        base, new = (f"{EVIL}{side}".replace("/", "") for side in ("base", "new"))
        for profile, tables in TABLES.items():
            self.write(base, profile(300))
            self.write(new, profile(900))
            for command in ["report", new], ["report", base, new], ["diff", base, new]:
                yield command, tables

    def output(self, *arguments, status=0):
        done = self.hotline(*arguments, status=status)
        text = done.stdout + done.stderr
        self.assertIn("EVIL", text)
        self.assertNotRegex(text, ANY_CONTROL)
        return text

    def test_text_and_json(self):
        for command, _ in self.commands():
            self.output(*command)
            json.loads(self.output(*command, "--json"))

    def test_markdown(self):
        for command, _ in self.commands():
            prose = re.sub(CODE_SPAN, "", self.output(*command, "--markdown"))
            self.assertNotRegex(prose, r"`|<img|\]\(|\*\*c|@e|\n# x")

    def test_csv(self):
        for command, tables in self.commands():
            for table in tables:
                for row in csv.reader(io.StringIO(self.output(*command, "--csv", table))):
                    self.assertEqual([cell for cell in row if cell.startswith("=")], [])

    def test_gates(self):
        self.write("base", scalene(300))
        self.write("new", scalene(900))
        self.output("new", "--fail-if-leak", "--fail-if-python-cpu-over=1", status=1)
        gates = "--fail-if-slower=1", "--fail-if-memory-grows=1"
        self.output("diff", "base", "new", *gates, status=1)

    def test_errors(self):
        self.write("stacks", stacks(1))
        self.write("events", events(1))
        self.write("records", f'operation,duration_ms\na,"{EVIL}"\n')
        self.write("settings", f"{EVIL} = {EVIL}\n")
        for arguments in [
            [EVIL],
            ["records"],
            ["events", "--metric", "other"],
            ["stacks", "--thread", EVIL],
            ["stacks", "--rules", "settings"],
            ["merge", "-o", EVIL, "stacks"],
        ]:
            with self.subTest(arguments):
                self.assertEqual(self.output(*arguments, status=2).count("\n"), 1)
