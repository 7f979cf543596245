"""A kernel_details.csv as torch_npu writes it at Level1, with shapes and pipe utilisation."""
import random
from collections.abc import Iterator

from bench.make_log import EPOCH, OPS

CUBE_UNITS = ["mac", "scalar", "mte1", "mte2", "fixpipe"]
VECTOR_UNITS = ["vec", "scalar", "mte2", "mte3"]
KERNELS_A_STEP = 5003


def pipe_columns(core: str, units: list[str]) -> list[str]:
    pairs = [f"{core}_{unit}_{figure}" for unit in units for figure in ("time(us)", "ratio")]
    return [f"{core}_total_cycles", *pairs, f"{core}_icache_miss_rate"]


UTILISATION = ["aicore_time(us)", *pipe_columns("aic", CUBE_UNITS),
               "aiv_time(us)", *pipe_columns("aiv", VECTOR_UNITS), "cube_utilization(%)"]
HEADER = ("Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),"
          "Duration(us),Wait Time(us),Block Num,Mix Block Num,HF32 Eligible,Input Shapes,Input Data Types,"
          "Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID," + ",".join(UTILISATION))


def pipe_cells(rng: random.Random, units: list[str], micros: float) -> list[str]:
    if micros == 0:
        return ["0.0", "0", *["0.0"] * (2 * len(units) + 1)]
    ratios = [rng.random() for _ in units]
    return [f"{micros:.3f}", str(int(micros * 57_600)),
            *[f"{figure:.3f}" for ratio in ratios for figure in (ratio * micros, ratio)], f"{rng.random() / 9:.3f}"]


def kernel(rng: random.Random, index: int) -> tuple[str, int, str]:
    """The cells before the times, the usual duration, and the cells after them."""
    nanos = int(10 ** rng.uniform(3.2, 6))
    if rng.random() < 0.03:
        return (f"N/A,N/A,hcom_allReduce__503_{index}_1,hcom_allReduce_,N/A,COMMUNICATION", nanos,
                ",".join(["0", *["N/A"] * (9 + len(UTILISATION))]))
    op = rng.choice(OPS) + rng.choice(["", "Grad", "V3"])
    on_cube = "MatMul" in op or "Conv" in op
    shapes = [f"{rng.choice([1, 8, 32])},{rng.choice([128, 1024, 4096])},{rng.choice([64, 5120])}"
              for _ in range(rng.randint(1, 3))]
    after = [str(rng.choice([8, 24, 48])), "0", "NO", f'"""{";".join(shapes)}"""',
             ";".join(["DT_BF16"] * len(shapes)), ";".join(["ND"] * len(shapes)),
             f'"""{shapes[0]}"""', "DT_BF16", "ND", "N/A",
             *pipe_cells(rng, CUBE_UNITS, nanos / 1100 * on_cube),
             *pipe_cells(rng, VECTOR_UNITS, nanos / 1100 * (not on_cube)), f"{90 * rng.random() * on_cube:.3f}"]
    core = "AI_CORE" if on_cube else "AI_VECTOR_CORE"
    return f"{index},2,aclnn{op}_{op}AiCore_{op}{index},{op},dynamic,{core}", nanos, ",".join(after)


def micros(nanos: int) -> str:
    return f"{nanos // 1000}.{nanos % 1000:03}"


def table(rows: int, seed: int) -> Iterator[str]:
    """Every step runs the same kernels, with other times."""
    rng = random.Random(seed)
    kernels = [kernel(rng, index) for index in range(KERNELS_A_STEP)]
    yield HEADER + "\n"
    now = EPOCH
    for row in range(rows):
        step, index = divmod(row, KERNELS_A_STEP)
        before, usual, after = kernels[index]
        wait, nanos = int(rng.expovariate(1 / 3000)), int(usual * rng.uniform(0.9, 1.2))
        yield f"{step + 1},0,4294967295,{before},{micros(now + wait)}\t,{micros(nanos)},{micros(wait)},{after}\n"
        now += wait + nanos
