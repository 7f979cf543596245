"""A job's ranks, side by side."""
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.harness import BUDGET, Bench, slower, within
from bench.inputs import write
from bench.report import Row

RANKS = 16
STEPS_A_RANK = 112  # 250 MB


def ranks(bench: Bench) -> Iterator[Row]:
    """a job of 16 ranks of 250 MB, to its verdict, against one file of 4 GB"""
    trace = bench.inputs.trace(STEPS_A_RANK)

    # Copies and not links, so that the job takes as much of the page cache as the one file.
    def make(folder: Path) -> None:
        for rank in range(RANKS):
            capture = folder / f"rank{rank}_ascend_pt"
            write(capture / f"profiler_info_{rank}.json", [json.dumps({"rank_id": rank})])
            (capture / "ASCEND_PROFILER_OUTPUT").mkdir()
            shutil.copyfile(trace, capture / "ASCEND_PROFILER_OUTPUT" / trace.name)

    job = bench.inputs.kept(f"job-of-{RANKS}-{trace.parent.name}", make)
    ours, base = bench.compare(bench.convert(job), bench.convert(bench.inputs.trace(RANKS * STEPS_A_RANK)))
    side_by_side = min(RANKS, len(os.sched_getaffinity(0)))
    yield Row("a job of 16 ranks of 250 MB", ours, [slower(ours, base, 1.1), within(ours, BUDGET * side_by_side)],
              "one file of 4 GB", base)
