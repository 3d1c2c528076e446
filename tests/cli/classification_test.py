"""Buckets as a user sees them: with source on disk, and with rules of their own."""

from harness import HotlineTest

PROGRAM = """\
import time
import zlib

def work(data):
    time.sleep(1)
    packed = zlib.compress(data)
    return len(packed)
"""
SAMPLES = "work (job.py:5) 50\nwork (job.py:6) 30\nwork (job.py:7) 20\n"
NATIVE = "work (job.py:7);solve (libacme.so.1) 75\nwork (job.py:7) 25\n"


class ClassificationTest(HotlineTest):
    def shares(self, *arguments):
        shares = self.source(*arguments)["shares"]
        return {bucket: round(share) for bucket, share in shares.items() if share}

    def test_the_source_shows_what_a_line_calls(self):
        self.write("run.folded", SAMPLES)
        self.assertEqual(self.shares("run.folded"), {"python-cpu": 100})
        self.write("job.py", PROGRAM)
        self.assertEqual(
            self.shares("run.folded"), {"io-wait": 50, "native-release": 30, "python-cpu": 20}
        )

    def test_source_that_does_not_fit_is_no_evidence(self):
        self.write("run.folded", SAMPLES.replace(":7", ":700"))
        self.write("job.py", PROGRAM)
        self.assertEqual(self.shares("run.folded"), {"python-cpu": 100})

    def test_a_file_of_ones_own_is_not_the_standard_librarys(self):
        self.write("run.folded", "select (selectors.py:2) 10\n")
        self.assertEqual(self.shares("run.folded"), {"io-wait": 100})
        self.write("selectors.py", "def select(rows):\n    return rows[0]\n")
        self.assertEqual(self.shares("run.folded"), {"python-cpu": 100})

    def test_a_base_name_is_a_librarys_until_it_is_found(self):
        self.write("run.folded", "tid:1;job.py:work:7;_linalg.py:solve:2 10\n")
        self.assertEqual(self.shares("run.folded"), {"native-release": 100})
        self.write("_linalg.py", "def solve(rows):\n    return rows[0]\n")
        self.assertEqual(self.shares("run.folded"), {"python-cpu": 100})

    def test_a_rule_file_names_a_library(self):
        self.write("run.folded", NATIVE)
        self.assertEqual(self.shares("run.folded"), {"native-unknown": 75, "python-cpu": 25})
        self.write("my.rules", "[native-release acme]\nlibrary libacme* e.g. libacme.so.1\n")
        top = self.source("--rules", "my.rules", "run.folded")["families"][0]
        self.assertEqual((top["category"], top["family"]), ("native-release", "acme"))

    def test_a_mistake_in_a_rule_file_is_reported_with_its_line(self):
        self.write("run.folded", NATIVE)
        self.write("my.rules", "# ours\n[native-frees acme]\n")
        self.assert_refused(
            "report", "--rules", "my.rules", "run.folded", saying="my.rules:2: unknown bucket"
        )
