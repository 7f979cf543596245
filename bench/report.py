"""The results as a Markdown table."""
import os
import platform
from dataclasses import dataclass

from bench.measure import Cost


@dataclass
class Target:
    result: str
    wanted: str
    met: bool


@dataclass
class Row:
    work: str
    ours: Cost
    targets: list[Target]
    peer_name: str = ""
    peer: Cost | None = None
    floor: Cost | None = None
    note: str = ""

    def __post_init__(self) -> None:
        if self.ours.baseline:
            is_close = self.ours.seconds <= 1.1 * self.ours.baseline.seconds
            self.targets = [*self.targets, Target("", "within a tenth", is_close)]

    def results(self) -> str:
        return ", ".join(dict.fromkeys(target.result for target in self.targets if target.result))

    def gain(self) -> str:
        baseline = self.ours.baseline
        return f"{duration(baseline)}: {baseline.seconds / self.ours.seconds:.2f}× the speed" if baseline else ""

    def verdict(self) -> str:
        missed = [target.wanted for target in self.targets if not target.met]
        return f"MISSED {', '.join(missed)}" if missed else "met"


def duration(cost: Cost | None) -> str:
    if cost is None:
        return ""
    return f"{cost.seconds:.2f} s" if cost.seconds >= 0.1 else f"{cost.seconds * 1000:.2f} ms"


def conditions(runs: int, peer_runs: int, scale: float) -> str:
    trial = "" if scale == 1 else f" A TRIAL at {scale:g} of the stated sizes: the targets do not apply."
    fewer = f" ({peer_runs} of a peer)" if peer_runs < runs else ""
    return (f"Medians of {runs} alternating runs{fewer} on {len(os.sched_getaffinity(0))} {platform.machine()} cores, "
            f"warm cache, fresh output files.{trial}")


def table(rows: list[Row], baseline: str) -> str:
    lines = [["work", "ada-pa", "peak", f"against {baseline}",
              "against", "its time", "its peak", "dd", "result", "target", "verdict"]]
    for row in rows:
        lines.append([row.work, duration(row.ours), f"{row.ours.mebibytes:.1f} MiB", row.gain(), row.peer_name,
                      duration(row.peer), f"{row.peer.mebibytes:.0f} MiB" if row.peer else "", duration(row.floor),
                      row.results(), ", ".join(target.wanted for target in row.targets), row.verdict()])
    if not baseline:
        lines = [line[:3] + line[4:] for line in lines]
    widths = [max(map(len, cells)) for cells in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
