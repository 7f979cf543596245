"""ada_pa.analyse as installed from a wheel. wheel_test.sh runs this in a folder with the fixtures in inputs/.

Usage: analyse_test.py ADA_PA RAW_CAPTURE
"""
import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import ada_pa

USUAL, RAW_CAPTURE = sys.argv[1:]


def printed(*arguments: str) -> object:
    lines = subprocess.check_output([USUAL, "--json", "-o", "printed", *arguments]).splitlines()
    return [json.loads(line) for line in lines]


class AnalyseTest(unittest.TestCase):
    def test_returns_what_json_prints_and_writes_nothing(self) -> None:
        for path in (RAW_CAPTURE, "inputs/three_dumps.log"):
            files = sorted(Path("inputs").rglob("*"))
            answers = ada_pa.analyse(Path(path))
            self.assertGreater(answers[0]["spans"], 0)
            self.assertEqual(answers, printed(path))
            self.assertEqual(sorted(Path("inputs").rglob("*")), files)

    def test_passes_its_arguments_on(self) -> None:
        capture = "inputs/train_ascend_pt"
        answers = ada_pa.analyse(capture, output="kept", reporters=["html"], step=1, top=1, options=["--op", "Mat"])
        self.assertEqual(answers, printed(capture, "--reporter=none,html", "--step=1", "--top=1", "--op=Mat"))
        self.assertEqual([path.name for path in Path("kept").glob("[!.]*")], ["kernel_details_report_0.html"])
        self.assertEqual(ada_pa.analyse(capture, step=(1, 2)), printed(capture, "--step=1-2"))

    def test_takes_a_path_that_looks_like_a_flag_or_a_command(self) -> None:
        for name in ("--help", "diff"):
            shutil.copy("inputs/sn0.log", name)
            self.assertEqual(ada_pa.analyse(name)[0]["input"], name)

    def test_tells_of_warnings_and_errors(self) -> None:
        with self.assertWarnsRegex(RuntimeWarning, "no_end_marker"):
            ada_pa.analyse("inputs/cut.log")
        with self.assertRaisesRegex(ada_pa.AnalysisError, "absent.log") as raised:
            ada_pa.analyse("absent.log")
        self.assertEqual(raised.exception.status, 1)

    def test_is_marked_as_typed(self) -> None:
        self.assertTrue(Path(ada_pa.__file__).with_name("py.typed").is_file())


unittest.main(argv=sys.argv[:1], verbosity=0)
