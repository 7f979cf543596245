"""Wall time and peak memory of whole processes."""
import contextlib
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class Peer(list[str | Path]):
    """Another program's command, which is slow enough that it may be given fewer runs."""


@dataclass
class Cost:
    seconds: float
    mebibytes: float
    baseline: "Cost | None" = None  # of the same work, done by an earlier program


def execute(command: Command) -> float:
    began = time.perf_counter()
    run = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - began
    if run.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))}: exit {run.returncode}\n{run.stderr.decode()}")
    return seconds


def most_threads(command: Command) -> int:
    """Run the command, and watch how many threads it has."""
    most = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                most = max(most, len(os.listdir(f"/proc/{process.pid}/task")))
            time.sleep(0.002)
    return most


class Stopwatch:
    def __init__(self, folder: Path, runs: int, peer_runs: int) -> None:
        self.folder = folder
        self.runs = runs
        self.peer_runs = peer_runs
        self.out = folder / "out"  # empty at the start of every run

    def clear(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()

    def once(self, command: Command) -> Cost:
        self.clear()
        os.sync()
        # A child's peak starts at its parent's size, so the parent is GNU time and not Python.
        peak = self.folder / "peak"
        seconds = execute(["time", "-f", "%M", "-o", peak, *command])
        return Cost(seconds, int(peak.read_text()) / 1024)

    def compare(self, *commands: Command) -> list[Cost]:
        """The median time and the highest peak of each, from alternating runs after one that warms up."""
        found: list[list[Cost]] = [[] for _ in commands]
        for turn in range(1 + self.runs):
            for command, costs in zip(commands, found):
                if not isinstance(command, Peer) or self.peer_runs >= self.runs or 0 < turn <= self.peer_runs:
                    costs.append(self.once(command))
        self.clear()
        return [Cost(statistics.median(cost.seconds for cost in costs[-self.runs:]),
                     max(cost.mebibytes for cost in costs)) for costs in found]

    def compare_brief(self, *commands: Command) -> list[Cost]:
        """The same for commands of a millisecond or so: many more runs, and nothing wrapped around them."""
        def bare(command: Command) -> float:
            self.clear()
            return execute(command)

        rounds = [[bare(command) for command in commands] for _ in range(100 * self.runs)]
        return [Cost(statistics.median(times), self.once(command).mebibytes)
                for command, times in zip(commands, zip(*rounds))]
