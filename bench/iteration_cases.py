"""The search for iterations and layers in a server's kernel table."""
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, slower, within
from bench.inputs import write
from bench.make_kernels import micros
from bench.make_log import EPOCH
from bench.report import Row

HEADER = ("Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,"
          "Input Formats,Output Shapes,Output Data Types,Output Formats\n")
LAYERS = 24
HIDDEN = 1024
VOCABULARY = 151_936


def kernel(op: str, inputs: list[str], output: str) -> tuple[str, str]:
    """The cells before the times, and those after them."""
    core = "AI_CORE" if op == "MatMulV2" else "AI_VECTOR_CORE"
    types, formats = ";".join(["DT_BF16"] * len(inputs)), ";".join(["ND"] * len(inputs))
    return f"2,{op},{op},{core}", f'"{";".join(inputs)}",{types},{formats},"{output}",DT_BF16,ND'


def forward_pass(tokens: int, requests: int) -> list[tuple[str, str]]:
    def matmul(rows: int, inner: int, columns: int) -> tuple[str, str]:
        return kernel("MatMulV2", [f"{rows},{inner}", f"{columns},{inner}"], f"{rows},{columns}")

    states = f"{tokens},{HIDDEN}"
    norm = kernel("AddRmsNorm", [states, states], states)
    layer = [norm, matmul(tokens, HIDDEN, 3 * HIDDEN), kernel("FusedInferAttentionScore", [states], states),
             matmul(tokens, HIDDEN, HIDDEN), norm, matmul(tokens, HIDDEN, 8 * HIDDEN),
             kernel("SwiGlu", [f"{tokens},{8 * HIDDEN}"], f"{tokens},{4 * HIDDEN}"), matmul(tokens, 4 * HIDDEN, HIDDEN)]
    return [kernel("GatherV2", [f"{VOCABULARY},{HIDDEN}", str(tokens)], states), *layer * LAYERS, norm,
            matmul(requests, HIDDEN, VOCABULARY), kernel("ArgMaxV2", [f"{requests},{VOCABULARY}"], str(requests))]


def table(count: int) -> Iterator[str]:
    """No steps: a prefill, then decodes of a batch that grows and shrinks, and so on."""
    yield HEADER
    now = EPOCH
    for number in range(count):
        requests = 1 + number // 7 % 32
        now += 900_000 + number * 7919 % 200_000
        batch = (100 + number % 700, 1) if number % 50 == 0 else (requests, requests)
        for before, after in forward_pass(*batch):
            yield f"{before},{micros(now)},20.5,{after}\n"
            now += 21_000


def served(bench: Bench, count: int) -> Path:
    name = "kernel_details.csv"
    return bench.inputs.kept(f"iterations-{count}", lambda folder: write(folder / name, table(count))) / name


def iterations(bench: Bench) -> Iterator[Row]:
    """A kernel table of 10,000 iterations without steps, against one of 1,000"""
    count = max(20, bench.inputs.scaled(10_000))
    ours, tenth = bench.watch.compare(bench.convert(served(bench, count)), bench.convert(served(bench, count // 10)))
    yield Row("10,000 iterations of 24 layers, default run", ours, [slower(ours, tenth, 12), within(ours)],
              "1,000 iterations", tenth)
