"""What every case works with: the programs, the inputs, the stopwatch, and the kinds of target."""
from dataclasses import dataclass, replace
from pathlib import Path

from bench import peers
from bench.inputs import Inputs, Unavailable
from bench.measure import Command, Cost, Stopwatch
from bench.report import Target

BUDGET = 64
RELEASED = "e5451af"


@dataclass
class Baseline:
    """The program of an earlier commit."""
    commit: str
    program: Path


@dataclass
class Bench:
    program: Path
    inputs: Inputs
    watch: Stopwatch
    baseline: Baseline | None = None
    row: str = ""  # of a case with several, as after the colon in shapes:acl

    def chosen(self, names: list[str]) -> list[str]:
        if self.row and self.row not in names:
            raise Unavailable(f"there is no {self.row}, only {', '.join(names)}")
        return [self.row] if self.row else names

    def convert(self, source: Path, *flags: str) -> Command:
        return [self.program, source, "-o", self.watch.out, *flags]

    def copy(self, file: Path) -> Command:
        return peers.copy(file, self.watch.out)

    def compare(self, ours: Command, *others: Command, brief: bool = False,
                earlier: Command | None = None) -> list[Cost]:
        """As Stopwatch.compare. The baseline also runs `ours`, or else `earlier`, and the first cost holds its cost."""
        measure = self.watch.compare_brief if brief else self.watch.compare
        if not self.baseline:
            return measure(ours, *others)
        cost, baseline, *rest = measure(ours, earlier or [self.baseline.program, *ours[1:]], *others)
        return [replace(cost, baseline=baseline), *rest]


def faster(ours: Cost, other: Cost, least: float) -> Target:
    ratio = other.seconds / ours.seconds
    return Target(f"{ratio:.2f}× the speed", f"≥ {least}×", ratio >= least)


def slower(ours: Cost, other: Cost, most: float, sizes: float = 1) -> Target:
    ratio = ours.seconds / other.seconds / sizes
    return Target(f"{ratio:.2f}× the time{'' if sizes == 1 else ' a byte'}", f"≤ {most}×", ratio <= most)


def within(ours: Cost, mebibytes: int = BUDGET) -> Target:
    return Target("", f"≤ {mebibytes} MiB", ours.mebibytes <= mebibytes)
