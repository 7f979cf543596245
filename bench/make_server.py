"""The kernel table of a program that marks no steps: a server, or a small model in training."""
import random
from collections.abc import Iterable, Iterator

from bench.make_kernels import micros
from bench.make_log import EPOCH

HEADER = ("Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,"
          "Input Formats,Output Shapes,Output Data Types,Output Formats\n")
HIDDEN = 1024
VOCABULARY = 151_936
Kernel = tuple[str, str]  # the cells before the times, and those after them


def kernel(op: str, inputs: list[str], output: str) -> Kernel:
    core = "AI_CORE" if op == "MatMulV2" else "AI_VECTOR_CORE"
    types, formats = ";".join(["DT_BF16"] * len(inputs)), ";".join(["ND"] * len(inputs))
    return f"2,{op},{op},{core}", f'"{";".join(inputs)}",{types},{formats},"{output}",DT_BF16,ND'


def matmul(rows: int, inner: int, columns: int) -> Kernel:
    return kernel("MatMulV2", [f"{rows},{inner}", f"{columns},{inner}"], f"{rows},{columns}")


def forward_pass(layers: int, tokens: int, requests: int) -> list[Kernel]:
    states = f"{tokens},{HIDDEN}"
    norm = kernel("AddRmsNorm", [states, states], states)
    layer = [norm, matmul(tokens, HIDDEN, 3 * HIDDEN), kernel("FusedInferAttentionScore", [states], states),
             matmul(tokens, HIDDEN, HIDDEN), norm, matmul(tokens, HIDDEN, 8 * HIDDEN),
             kernel("SwiGlu", [f"{tokens},{8 * HIDDEN}"], f"{tokens},{4 * HIDDEN}"), matmul(tokens, 4 * HIDDEN, HIDDEN)]
    return [kernel("GatherV2", [f"{VOCABULARY},{HIDDEN}", str(tokens)], states), *layer * layers, norm,
            matmul(requests, HIDDEN, VOCABULARY), kernel("ArgMaxV2", [f"{requests},{VOCABULARY}"], str(requests))]


def table(iterations: Iterable[list[Kernel]], seed: int) -> Iterator[str]:
    chance = random.Random(seed)
    yield HEADER
    now = EPOCH
    for kernels in iterations:
        now += chance.randrange(900_000, 1_100_000)
        for before, after in kernels:
            nanos = chance.randrange(15_000, 25_000)
            yield f"{before},{micros(now)},{micros(nanos)},{after}\n"
            now += nanos + 500


def server(count: int, layers: int, seed: int) -> Iterator[str]:
    """A prefill, then decodes of a batch that grows and shrinks, and so on."""
    def batch(number: int) -> list[Kernel]:
        requests = 1 + number // 7 % 32
        return forward_pass(layers, *((100 + number % 700, 1) if number % 50 == 0 else (requests, requests)))

    return table(map(batch, range(count)), seed)


def many_shapes(shapes: int, seed: int) -> Iterator[str]:
    """Every batch has another number of tokens, and so 8 new pairs of type and shapes."""
    return table((forward_pass(2, 2 + number, 1) for number in range(shapes // 8)), seed)


def training(count: int, seed: int) -> Iterator[str]:
    """Steps of only 24 kernels."""
    states = f"8,{HIDDEN}"
    gradient = kernel("FlashAttentionScoreGrad", [states], states)
    update = kernel("ApplyAdamW", [states], states)
    step = [*forward_pass(2, 8, 8), gradient, matmul(8, HIDDEN, HIDDEN), gradient, update]
    return table((step for _ in range(count)), seed)
