"""What `hotline merge -o OUT.prof` writes, as Python's pstats loads it."""

import json
import marshal
import pstats

from harness import DATA, SAMPLES, HotlineTest


class PstatsWriterTest(HotlineTest):
    def merged(self, *inputs):
        self.hotline("merge", "-o", "out.prof", *inputs)
        return pstats.Stats(str(self.folder / "out.prof")).stats

    def test_a_dump_keeps_its_figures_and_callers(self):
        for path in (SAMPLES / "shop" / "before" / "cprofile.prof",
                     DATA / "pstats" / "merged-huge-counts.prof"):
            self.assertEqual(self.merged(path), pstats.Stats(str(path)).stats)

    def test_a_sum_is_what_pstats_makes_of_it(self):
        path = str(DATA / "pstats" / "recursion.prof")
        self.assertEqual(self.merged(path, path), pstats.Stats(path, path).stats)

    def test_the_bytes_do_not_depend_on_the_order_of_entries(self):
        stats = pstats.Stats(str(DATA / "pstats" / "recursion.prof")).stats
        results = set()
        for entries in (stats.items(), reversed(stats.items())):
            self.merged(self.write("in.prof", marshal.dumps(dict(entries))))
            results.add((self.folder / "out.prof").read_bytes())
        self.assertEqual(len(results), 1)

    def test_a_printed_table_gets_its_built_ins_back(self):
        stats = self.merged(SAMPLES / "pstats-text" / "words.txt")
        self.assertEqual(stats["~", 0, "<built-in method time.sleep>"], (1, 1, 0.08, 0.08, {}))

    def test_a_name_that_is_not_utf8_still_loads(self):
        dump = marshal.dumps({("caf?.py", 1, "f"): (1, 1, 1.0, 1.0, {})}, 2)
        dump = dump.replace(b"caf?", b"caf\xe9")
        self.assertEqual(list(self.merged(self.write("in.prof", dump))), [("caf\ufffd.py", 1, "f")])

    def test_stacks_in_seconds_give_times_and_no_counts(self):
        main, walk = ("app.py", 1, "main"), ("app.py", 7, "walk")
        speedscope = {
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "shared": {"frames": [dict(zip(("file", "line", "name"), f)) for f in (main, walk)]},
            "profiles": [{"type": "sampled", "name": "t", "unit": "seconds", "startValue": 0,
                          "endValue": 7, "samples": [[0], [0, 1], [0, 1, 1]],
                          "weights": [1, 2, 4]}],
        }
        stats = self.merged(self.write("in.json", json.dumps(speedscope)))
        self.assertEqual({key[2]: entry[:4] for key, entry in stats.items()},
                         {"main": (-1, -1, 1, 7), "walk": (-1, -1, 6, 6)})

    def test_a_profile_without_seconds_by_function_is_refused(self):
        for path, cause in [(SAMPLES / "shop" / "before" / "pyspy.folded", "time in seconds"),
                            (SAMPLES / "op-report" / "vectors.csv", "time by function")]:
            self.assert_refused("merge", "-o", "out.prof", path, saying=cause)
            self.assertFalse((self.folder / "out.prof").exists())
