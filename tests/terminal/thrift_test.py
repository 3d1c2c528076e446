"""What the explorer costs while little is happening."""

import os
import time
import unittest
from pathlib import Path

from tmux import TerminalTest

CLIPBOARD = "\033]52;"


class Thrift(TerminalTest):
    def activity(self):
        """The CPU ticks used, and the number of times woken."""
        process = Path("/proc", str(self.pid()))
        user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
        status = (process / "status").read_text().splitlines()
        return user, system, [row for row in status if "ctxt_switches" in row]

    @unittest.skipUnless(os.path.exists("/proc/self/status"), "needs Linux's /proc")
    def test_an_idle_explorer_never_wakes(self):
        def stays_asleep():
            before = self.activity()
            time.sleep(1)  # the span that is watched, not a wait for something
            return self.activity() == before

        self.explore("--demo")
        self.wait_for(stays_asleep, "a second without work")
        self.quit()

    def test_a_cursor_move_sends_few_bytes(self):
        self.explore("app.folded")
        self.press("y")  # marks the output, on each side of the move
        self.see("Copied")
        self.press("j")
        self.see("2 of 3", without="Copied")
        self.press("y")
        self.wait_for(lambda: self.output().count(CLIPBOARD) == 2, "both marks")
        first_screen, move, _ = (part.encode() for part in self.output().split(CLIPBOARD))
        self.assertLess(len(move), min(2000, len(first_screen) / 3))
        self.quit()
