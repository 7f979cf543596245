"""Compile each file by itself, without making code, to show that it includes what it uses.

Usage: compile_alone.py BUILD_FOLDER FILE...

Most of that time would go to the libraries' headers, so files share precompiled ones. A file is given only
headers that it reaches anyway, which hides no missing #include.
"""
import functools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Headers = frozenset[str]

INCLUDE = re.compile(r'^#include ([<"])(.+?)[>"]', re.MULTILINE)
COMPILER = "clang++-22"  # its precompiled headers load far sooner than GCC's; the real build judges warnings
PRECOMPILING_COST = 3  # in readings of the same headers


@functools.cache
def named_headers(file: Path) -> Headers:
    """The libraries' headers that a file names, itself or through the project's headers."""
    named: set[str] = set()
    seen = [file]
    for path in seen:
        for bracket, name in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if bracket == "<":
                named.add(name)
            elif Path(name).exists() and Path(name) not in seen:
                seen.append(Path(name))
    return frozenset(named)


class Compiler:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        commands = json.loads((folder / "compile_commands.json").read_text())
        words = shlex.split(next(entry["command"] for entry in commands if entry["output"].startswith("ada-pa.p/")))
        flags = words[words[0].endswith("ccache") + 1:words.index("-MD")]
        self.command = [COMPILER, *flags, "-w", "-fpch-instantiate-templates", "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS",
                        "-fdiagnostics-color=never", "-xc++"]

    def run(self, *arguments: str | Path, source: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run([*self.command, *arguments], cwd=self.folder, input=source, capture_output=True,
                              text=True, errors="replace")

    def reached_from(self, header: str) -> Headers:
        rule = self.run("-M", "-", source=f"#include <{header}>").stdout
        return frozenset(name for name in rule.split()[1:] if name.startswith("/"))

    def precompile(self, headers: Headers, path: Path) -> None:
        path.write_text("".join(f"#include <{name}>\n" for name in sorted(headers)))
        self.run("-c", "-xc++-header", path, "-o", f"{path}.gch").check_returncode()

    def errors(self, file: Path, precompiled: Path | None) -> str:
        source = f'#include "{file}"'
        if precompiled and self.run("-fsyntax-only", "-include", precompiled, "-", source=source).returncode == 0:
            return ""
        # A file may have to define a macro before a library's header, so only this failure counts.
        run = self.run("-fsyntax-only", "-", source=source)
        return f"{file} does not compile alone:\n{run.stderr}" if run.returncode != 0 else ""


def share_headers(files: list[Path], reach: dict[str, Headers]) -> dict[Path, Headers]:
    """What to precompile for each file: again and again, the set that spares the most reading."""
    reached = {named: frozenset[str]().union(*(reach[name] for name in named)) for named in map(named_headers, files)}
    size = {named: sum(map(os.path.getsize, paths)) for named, paths in reached.items()}
    users = {named: [file for file in files if paths <= reached[named_headers(file)]]
             for named, paths in reached.items()}
    chosen: dict[Path, Headers] = {}

    def gains(named: Headers) -> dict[Path, int]:
        spared = {file: size[named] - (size[chosen[file]] if file in chosen else 0) for file in users[named]}
        return {file: gain for file, gain in spared.items() if gain > 0}

    def profit(named: Headers) -> int:
        return sum(gains(named).values()) - PRECOMPILING_COST * size[named]

    while profit(best := max(reached, key=profit)) > 0:
        chosen |= dict.fromkeys(gains(best), best)
    return chosen


def main() -> None:
    compiler = Compiler(Path(sys.argv[1]))
    given = [Path(name) for name in sys.argv[2:]]
    # A source file starts with its own header, and so checks it.
    files = [file for file in given if file.suffix == ".cpp" or file.with_suffix(".cpp") not in given]
    with (ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
          tempfile.TemporaryDirectory(dir=compiler.folder.resolve()) as scratch):
        names = {name for file in files for name in named_headers(file)}
        shared = share_headers(files, dict(zip(names, pool.map(compiler.reached_from, names))))
        paths = {headers: Path(scratch, f"{number}.hpp") for number, headers in enumerate(set(shared.values()))}
        list(pool.map(compiler.precompile, paths.keys(), paths.values()))
        precompiled = [paths[shared[file]] if file in shared else None for file in files]
        errors = list(filter(None, pool.map(compiler.errors, files, precompiled)))
    print(*errors, f"{len(files) - len(errors)} of {len(files)} files compile alone.", sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
