"""Check which folder includes which. From the repository's root.

A layer includes only itself and those before it. A format's folders, with their subfolders, include no other
format's. Common folders include no format's, and form no cycle.
"""
import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

LAYERS = ["core", "grammars", "stages", "sinks", "pipeline", "cli"]
# The profiler's settings are read like a format, but yield no spans and so have no folder in the pipeline.
FORMATS = {path.name for path in Path("pipeline/formats").iterdir() if path.is_dir()} | {"settings"}
INCLUDE = re.compile(r'\s*#\s*include\s*"(.*/.*)"')


@dataclass
class Include:
    file: Path
    line: int
    header: Path

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: includes {self.header}"


def includes() -> Iterator[Include]:
    for file in sorted(path for layer in LAYERS for path in Path(layer).rglob("*.[ch]pp")):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if found := INCLUDE.match(line):
                yield Include(file, number, Path(found[1]))


def format_of(path: Path) -> str | None:
    return next((name for name in path.parent.parts if name in FORMATS), None)


def forbidden(include: Include) -> Iterator[str]:
    allowed = LAYERS[:LAYERS.index(include.file.parts[0]) + 1]
    if include.header.parts[0] not in allowed:
        yield f"{include}, but {allowed[-1]}/ may include only {', '.join(allowed)}"
    if (owner := format_of(include.header)) and owner != format_of(include.file):
        yield f"{include}, which only the folders of the format {owner} may"


def cycles(all_includes: list[Include]) -> Iterator[str]:
    needs: dict[Path, dict[Path, list[Include]]] = defaultdict(lambda: defaultdict(list))
    for include in all_includes:
        if include.file.parent != include.header.parent and not format_of(include.file):
            needs[include.file.parent][include.header.parent].append(include)
    while True:
        try:
            graphlib.TopologicalSorter(needs).prepare()
            return
        except graphlib.CycleError as error:
            folders = error.args[1]
        links = [needs[user][used] for used, user in zip(folders, folders[1:])]
        yield "These folders form a cycle:" + "".join(f"\n  {link[0]} (1 of {len(link)})" for link in links)
        # Without its weakest link, the next search finds another cycle.
        weakest = min(links, key=len)[0]
        del needs[weakest.file.parent][weakest.header.parent]


def main() -> None:
    found = list(includes())
    faults = [*(fault for include in found for fault in forbidden(include)), *cycles(found)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
