"""The results as a Markdown table and as a chart."""
import html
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


def conditions(runs: int, scale: float) -> str:
    trial = "" if scale == 1 else f" A TRIAL at {scale:g} of the stated sizes: the targets do not apply."
    return (f"Medians of {runs} alternating runs on {len(os.sched_getaffinity(0))} {platform.machine()} cores, "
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


def label(x: float, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}" {style}>{html.escape(text)}</text>'


def chart(rows: list[Row], baseline: str) -> str:
    """A group of bars for each comparison. Each group has a scale of its own."""
    left, longest, step = 300, 400, 17
    shapes = [label(12, 24, "Wall time: shorter is better. Each group has its own scale.", 'fill="#555"')]
    y = 44
    for row in rows:
        offered = [("ada-pa", row.ours, "#1f6feb"), (baseline, row.ours.baseline, "#9cc0f5"),
                   (row.peer_name, row.peer, "#d98a3d"), ("dd", row.floor, "#aab")]
        bars = [(name, cost, colour) for name, cost, colour in offered if cost]
        if len(bars) < 2:
            continue
        facts = "; ".join(filter(None, [row.results(), f"{row.ours.mebibytes:.0f} MiB"]))
        shapes += [label(12, y + 11, row.work, 'font-weight="bold"'),
                   label(12, y + 11 + step, facts, 'fill="#555"')]
        for name, cost, colour in bars:
            width = longest * cost.seconds / max(other.seconds for _, other, _ in bars)
            shapes += [f'<rect x="{left}" y="{y}" width="{width:.1f}" height="{step - 3}" fill="{colour}"/>',
                       label(left + width + 6, y + 11, f"{name} {duration(cost)}")]
            y += step
        y += step
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="880" height="{y}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
