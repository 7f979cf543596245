"""Run clang-tidy on all cores, except on sources that passed before with the very same inputs.

Usage: tidy.py BUILD_FOLDER FILE...      The folder is set up for clang, whose warnings count too.
"""
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# These came after clang-tidy 19, and forbid what is meant here, such as tests with a fixed seed.
UNWANTED_CHECKS = ["bugprone-random-generator-seed", "bugprone-throwing-static-initialization",
                   "misc-multiple-inheritance", "misc-override-with-different-visibility",
                   "modernize-avoid-c-style-cast"]
# From version 22 on it passes over the libraries' headers, which makes it five times as quick.
TIDY = ["clang-tidy-22", "--quiet", "--checks=" + ",".join(f"-{name}" for name in UNWANTED_CHECKS),
        "--extra-arg=-Wno-pragma-once-outside-header"]
PASSED = Path(".cache/tidy")
TEST_SETTINGS = Path("tests/.clang-tidy").resolve()


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.version = subprocess.check_output([TIDY[0], "--version"], text=True)
        self.commands: dict[Path, list[str]] = {}
        for entry in json.loads((folder / "compile_commands.json").read_text()):
            words = shlex.split(entry["command"])
            self.commands[(self.folder / entry["file"]).resolve()] = words[:words.index("-MD")]

    def inputs(self, source: Path) -> list[Path]:
        """The source and all that it includes. Empty if it does not compile."""
        rule = subprocess.run([*self.commands[source], "-M", source], cwd=self.folder,
                              capture_output=True, text=True).stdout
        return [(self.folder / name).resolve() for name in shlex.split(rule.replace("\\\n", ""))[1:]]

    def stamp(self, source: Path, inputs: list[Path]) -> Path:
        settings = [Path(".clang-tidy"), TEST_SETTINGS]
        facts = [self.version, TIDY, self.commands[source], [digest(path) for path in settings + inputs]]
        return PASSED / hashlib.sha256(repr(facts).encode()).hexdigest()

    def check(self, file: Path, inputs: list[Path]) -> bool:
        stamp = self.stamp(file, inputs) if inputs else None
        if stamp and stamp.exists():
            return True
        # A unit lies in the build folder, where clang-tidy would not find the tests' own settings.
        is_test = any(TEST_SETTINGS.parent in path.parents for path in inputs)
        settings = [f"--config-file={TEST_SETTINGS}"] if is_test else []
        run = subprocess.run([*TIDY, *settings, "-p", self.folder, file], capture_output=True, errors="replace")
        if run.returncode != 0:
            print(run.stdout or run.stderr, end="", flush=True)
        elif stamp:
            stamp.touch()
        return run.returncode == 0


def main() -> None:
    build = Build(Path(sys.argv[1]))
    files = {Path(name).resolve() for name in sys.argv[2:]}
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        inputs = dict(zip(build.commands, pool.map(build.inputs, build.commands)))
        # A file is checked with the units that include it, or else by itself.
        units = [unit for unit, paths in inputs.items() if files & set(paths)]
        units += sorted(files - {path for paths in inputs.values() for path in paths})
        units.sort(key=lambda unit: -sum(path.suffix == ".cpp" for path in inputs.get(unit, [])))
        verdicts = list(pool.map(lambda unit: build.check(unit, inputs.get(unit, [])), units))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
