"""Runs hotline in a real terminal: a tmux server of the test's own."""

import os
import shlex
import shutil
import signal
import subprocess
import time
import unittest

from harness import HOTLINE, HotlineTest

PATIENCE_SECONDS = 60
FOOTER = "q quit"
PROGRAM = """\
def parse():
    return parse_everything()

def total():
    return add_everything()

def show():
    return show_everything()
"""
PROFILE = "parse (app.py:2) 60\ntotal (app.py:5) 30\nshow (app.py:8) 10\n"

# The shell outlives hotline, so that the test can see what state the terminal was left in.
SESSION = """
trap : INT
stty -g >modes-before
{before} sh -c 'echo $$ >pid; exec "$@"' sh {command}
{after}
echo $? >status.new
stty -g >modes-after
mv status.new status
read -r _
"""


@unittest.skipUnless(shutil.which("tmux"), "needs tmux")
class TerminalTest(HotlineTest):
    program = HOTLINE

    def setUp(self):
        super().setUp()
        self.write("app.py", PROGRAM)
        self.write("app.folded", PROFILE)
        self.write("tmux.conf", "set -g status off\nset -s set-clipboard on\n")
        self.addCleanup(self.tmux, "kill-server", check=False)

    def tmux(self, *arguments, check=True):
        return subprocess.run(
            ["tmux", "-u", "-S", "socket", "-f", "tmux.conf", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=check,
        ).stdout.decode()

    def start(self, *arguments, size=(130, 36), before="", after="", **environment):
        """`before` and `after` are shell text that goes round the command."""
        variables = {"TERM": "screen-256color", **environment}
        settings = [f"{name}={value}" for name, value in variables.items()]
        command = shlex.join(map(str, ["env", *settings, self.program, *arguments]))
        self.write("session", SESSION.format(before=before, command=command, after=after))
        log = f"cat >{shlex.quote(str(self.folder / 'output'))}"
        window = ["-x", size[0], "-y", size[1]]
        self.tmux("new-session", "-d", *window, "sh", "session", ";", "pipe-pane", log)

    def explore(self, *arguments, **keywords):
        self.start(*arguments, **keywords)
        return self.see(FOOTER)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options, check=False)

    def state(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def read(self, name):
        path = self.folder / name
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    def output(self):
        """All that the terminal has been sent. It can lag behind the screen."""
        return self.read("output")

    def pid(self):
        return int(self.wait_for(lambda: self.read("pid"), "the process to start"))

    def is_running(self):
        ps = subprocess.run(["ps", "-o", "stat=", "-p", str(self.pid())], capture_output=True)
        return ps.stdout.strip()[:1] not in (b"", b"Z")

    def wait_for(self, condition, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            if time.monotonic() > deadline:
                self.fail(f"gave up waiting for {what}:\n{self.screen()}")
            time.sleep(0.02)
        return result

    def see(self, *texts, without=None):
        """Wait until one screen has all the texts, and return it."""

        def suitable_screen():
            screen = self.screen()
            suits = all(text in screen for text in texts) and not (without and without in screen)
            return suits and screen

        return self.wait_for(suitable_screen, f"{texts}, without {without!r}")

    def kill(self, number):
        os.kill(self.pid(), number)

    def assert_terminal_is_restored(self):
        for mode, usual in (("alternate_on", "0"), ("cursor_flag", "1"), ("mouse_any_flag", "0")):
            self.wait_for(lambda: self.state(mode) == usual, f"{mode} to be {usual}")
        self.assertEqual(self.read("modes-after"), self.read("modes-before"))

    def assert_ends(self, status):
        """`status` is an exit status, or the signal that ends the process."""
        expected = 128 + status if isinstance(status, signal.Signals) else status
        actual = int(self.wait_for(lambda: self.read("status"), "hotline to end"))
        self.assertEqual(actual, expected, self.screen("-S", "-100"))
        self.assert_terminal_is_restored()

    def quit(self):
        self.press("q")
        self.assert_ends(0)
