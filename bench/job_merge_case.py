"""The merge of a large job of captures."""
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, slower, within
from bench.inputs import write
from bench.measure import execute
from bench.report import Row

RANKS = 1024
COLLECTIVES = 10_000
STEPS = 10
TEMPLATES = 16
NODE = 8


def template(seed: int) -> str:
    """A rank's kernel table. TTT and DDD stand for its tensor and data groups; 999 is the whole job."""
    chance = random.Random(seed)
    serials = dict.fromkeys(["TTT", "DDD", "999"], 0)
    lines = ["Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Dim\n"]
    for number in range(COLLECTIVES):
        step, start = number * STEPS // COLLECTIVES, number * 400
        group = "999" if number % 100 == 99 else "DDD" if number % 5 == 4 else "TTT"
        if number % 10 == 0:
            lines.append(f"{step},MatMul,MatMul,AI_CORE,{start},90,0,24\n")
        lines.append(f"{step},hcom_allReduce__{group}_{serials[group]}_1,hcom_allReduce_,HCCL,"
                     f"{start + 100},{chance.uniform(100, 290):.3f},0,0\n")
        serials[group] += 1
    return "".join(lines)


def make_job(folder: Path, ranks: int) -> None:
    templates = [template(seed) for seed in range(TEMPLATES)]
    for rank in range(ranks):
        table = templates[rank % TEMPLATES].replace("TTT", f"{rank // NODE % 900:03}")
        write(folder / f"rank{rank}" / "kernel_details.csv", [table.replace("DDD", str(900 + rank % NODE))])


def converted(bench: Bench, ranks: int) -> Path:
    captures, output = bench.watch.folder / "captures", bench.watch.folder / f"job-of-{ranks}"
    make_job(captures, ranks)
    execute([bench.program, captures, "-o", output, "-q", "--reporter=step-time"])
    shutil.rmtree(captures)
    return output


def job_merge(bench: Bench) -> Iterator[Row]:
    """ada-pa merge of 1,024 ranks with 10,000 collectives each, against a tenth of the ranks"""
    ranks = max(20, bench.inputs.scaled(RANKS))
    large, small = converted(bench, ranks), converted(bench, round(ranks / 10))
    ours, tenth = bench.watch.compare([bench.program, "merge", large], [bench.program, "merge", small])
    for folder in large, small:
        shutil.rmtree(folder)
    yield Row("merge of 1,024 ranks × 10,000 collectives", ours, [slower(ours, tenth, 12), within(ours, 256)],
              "a tenth of the ranks", tenth)
