"""The counters of a bytecode VM."""

from harness import SAMPLES, HotlineTest

REPORT = (SAMPLES / "vm-report" / "primes-after.log").read_text(encoding="utf-8")


class VmReportTest(HotlineTest):
    def read(self, text):
        return self.source("-", stdin=text.encode())

    def test_figures(self):
        source = self.read(REPORT)
        self.assertEqual((source["format"], source["unit"], source["total"]),
                         ("vm-report", "count", 843838))
        groups = {group: {row["name"]: row for row in rows}
                  for group, rows in source["counters"].items()}
        self.assertEqual({group: len(rows) for group, rows in groups.items()}, {
            "opcodes": 20, "opcode-pairs": 15, "functions": 7, "builtins": 7, "returns": 6})
        self.assertAlmostEqual(groups["opcodes"]["LOAD_LOCAL"]["share"], 100 * 143576 / 843838)
        self.assertEqual(groups["opcode-pairs"]["ADD → STORE_LOCAL"]["count"], 41817)
        self.assertEqual(groups["builtins"]["List.len"]["count"], 9002)
        self.assertAlmostEqual(groups["returns"]["slow"]["share"], 100 * 1118 / 17999)
        for name, wanted in {"gcd": [1117, 1117, 0, "TP"], "pair": [1117, 0, 1117, None]}.items():
            row = groups["functions"][name]
            self.assertEqual([row[key] for key in ("count", "fast", "slow", "flags")], wanted)
        self.assertNotIn("Skipped", " ".join(source["caveats"]))

    def test_people_see_the_unlisted_remainder(self):
        report = self.hotline("report", "--top", "20", "-", stdin=REPORT.encode()).stdout
        self.assertRegex(report, r"25,333 +3\.0%.*\(unlisted\)")

    def test_as_a_log_holds_it(self):
        for name, text in {
            "prefixed": "".join("vm | " + line for line in REPORT.splitlines(keepends=True)),
            "double spaced": REPORT.replace("\n", "\n\n"),
            "before a lookalike": REPORT + "Top builtins:\n  List.len 5\n",
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(text)["counters"], self.read(REPORT)["counters"])

    def test_several_reports_add_up(self):
        source = self.read(REPORT + REPORT)
        self.assertEqual(source["total"], 2 * 843838)
        self.assertEqual(source["counters"]["opcodes"][0]["count"], 2 * 143576)

    def test_refusals(self):
        for text, cause in [
            (REPORT[:REPORT.index("Return stats")], "cut short"),
            (REPORT.replace("Total opcodes: 843838", ""), "Total opcodes"),
            (REPORT.replace("Total opcodes: 843838", "Total opcodes: 0"), "nothing was recorded"),
        ]:
            with self.subTest(cause):
                self.assert_refused("report", "-", stdin=text.encode(), saying=cause)
