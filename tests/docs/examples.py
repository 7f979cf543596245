"""Run the examples of the README and the manual, and compare what they print.

Usage: examples.py PROGRAM...      With ADA_PA_REWRITE_DOCS=1, outputs that differ are rewritten in the pages.

An example is a `console` block. A command starts with "$ " and goes on in lines that start with "> ". It must end with
status 0. What follows is its output and errors, in which a line "..." stands for any lines. The commands of a page run
in order, in one scratch folder with a copy of fixtures/.
"""
import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import ROOT, all_pages

BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^(\$ .*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
GAP = "..."


def fits(shown: list[str], printed: list[str]) -> bool:
    pattern = "".join(r"(?:.*\n)*?" if line == GAP else re.escape(line + "\n") for line in shown)
    return re.fullmatch(pattern, "".join(line + "\n" for line in printed)) is not None


def likest(line: str, printed: list[str], start: int, near: int) -> int:
    """The place, from `start` on, of the printed line that is most like `line`."""
    return max(range(start, len(printed)),
               key=lambda place: (difflib.SequenceMatcher(None, line, printed[place]).ratio(), -abs(place - near)))


def refreshed(shown: list[str], printed: list[str]) -> list[str]:
    """What is printed now, with gaps in about the same places as before."""
    if GAP not in shown:
        return printed
    parts: list[list[str]] = [[]]
    for line in shown:
        if line == GAP:
            parts.append([])
        else:
            parts[-1].append(line)
    result: list[str] = []
    done = 0
    for part in parts:
        if not part or done == len(printed):
            continue
        first = 0 if part is parts[0] else likest(part[0], printed, done, done)
        last = len(printed) - 1 if part is parts[-1] else likest(part[-1], printed, first, first + len(part) - 1)
        result += [GAP] * (first > done) + printed[first:last + 1]
        done = last + 1
    return result + [GAP] * (done < len(printed))


class Session:
    """The shell of someone who reads one page."""

    def __init__(self, page: Path, folder: Path, program: list[str]) -> None:
        self.name = page.relative_to(ROOT)
        self.folder = folder
        self.count = self.failed = self.stale = 0
        shutil.copytree(ROOT / "fixtures", folder / "fixtures")
        (folder / "bin").mkdir()
        self.add_script("bin/ada-pa", f'exec {shlex.join(program)} "$@"')
        self.add_script("dev", '[ "$1" = run ] && shift && exec ada-pa "$@"')

    def add_script(self, name: str, text: str) -> None:
        (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)

    def replay(self, example: re.Match[str]) -> str:
        """The example as it should be."""
        self.count += 1
        typed, shown = example[1], example[2].splitlines()
        environment = os.environ | {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
        run = subprocess.run(["bash", "-c", re.sub(r"(?m)^[$>] ", "", typed)], cwd=self.folder, env=environment,
                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                             encoding="utf-8", timeout=100)
        printed = [line.rstrip() for line in run.stdout.splitlines()]
        if run.returncode != 0:
            self.failed += 1
            print(f"{self.name}: {typed}ends with status {run.returncode}:\n{run.stdout}")
        elif not fits(shown, printed):
            self.stale += 1
            fresh = refreshed(shown, printed)
            changes = list(difflib.unified_diff(shown, fresh, lineterm=""))[2:]
            print(f"{self.name}: {typed}" + "\n".join(changes) + "\n")
            return typed + "".join(line + "\n" for line in fresh)
        return example[0]


def main() -> None:
    program = [os.path.abspath(word) if os.path.isfile(word) else word for word in sys.argv[1:]]
    rewrite = bool(os.environ.get("ADA_PA_REWRITE_DOCS"))
    sessions = []
    for page in all_pages():
        text = page.read_text(encoding="utf-8")
        if not BLOCK.search(text):
            continue
        with tempfile.TemporaryDirectory() as folder:
            session = Session(page, Path(folder), program)
            fresh = BLOCK.sub(lambda block: EXAMPLE.sub(session.replay, block[0]), text)
        sessions.append(session)
        if rewrite and fresh != text:
            page.write_text(fresh, encoding="utf-8")
    count, failed, stale = (sum(getattr(session, key) for session in sessions) for key in ("count", "failed", "stale"))
    print(f"{count} commands: {failed} failed, and {stale} print something else.")
    if stale and not rewrite:
        print("If the new output is right, run this again with ADA_PA_REWRITE_DOCS=1.")
    sys.exit(count == 0 or failed > 0 or (stale > 0 and not rewrite))


if __name__ == "__main__":
    main()
