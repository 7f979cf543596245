"""GE logs beyond make_log.py's three shapes. Each generator yields pieces of text."""
import heapq
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

from bench import make_log
from bench.make_log import EPOCH, NAMELESS, Line, Tree

END_MARKER = "Profiling dump end\n"
MODULES = "self_attn.q_proj self_attn.rotary mlp.experts.gate_up mlp.down input_layernorm lm_head 词表".split()
EVENTS = """RT1_PrepareForExecute RT1_InferShape CompatibleInferShape CacheableTiling AllocMemHbm FreeMemHbm
rtMemcpyAsync StreamSync LaunchHcomKernel SelectL1Allocator PrepareCopyFlowResult Run""".split()
OTHER_TEXT = [
    "[INFO] GE({0},python3):2024-05-01-10:00:{1:02}.{0} [graph_manager.cc:{1}]{0} RunGraph:[session {1}] ok\n",
    "epoch {1} step {0} loss 0.{0} lr 0.000{1} grad_norm 1.{1} throughput {1}.{1} samples/s\n",
    " {1}%|#####     | {0}/900000 [00:{1:02}<01:{1:02},  4.{1}it/s]\r",
    '  File "/opt/train/lib/python3.10/site-packages/torch/nn/modules/module.py", line {0}, in _call_impl\n',
    "{{'loss': 1.{0}, 'shape': [{1}, 4096, 128], 'step': {0}}}\n",
]


def header(records: int) -> str:
    return f"Profiler version: 1.0, dump start, records num: {records}\n"


def call_tree(rng: random.Random, depth: int = 0) -> Tree:
    """Up to 12 levels. Of its 3,000 ops, 5 to 60 bytes long, a few are common and most are rare."""
    n = int(3000 ** rng.random())
    op = f"[n{n}]" if n % 3 == 0 else f"[model.layers.{n % 61}.{MODULES[n % len(MODULES)]}/aclnn{'Ext' * (n % 5)}_{n}]"
    children = rng.choice([0, 0, 1, 1, 2, 3]) if depth < len(EVENTS) - 1 else 0
    return (NAMELESS if depth and rng.random() < 0.3 else op, EVENTS[depth], int(10 ** rng.uniform(1.5, 5.5)),
            [call_tree(rng, depth + 1) for _ in range(children)])


def other_thread(tid: int, count: int, seed: str) -> Iterator[Line]:
    rng, now = random.Random(f"{seed}/{tid}"), EPOCH
    while count > 0:
        lines: list[Line] = []
        now = make_log.play(call_tree(rng), now, tid, rng.random() < 0.5, rng, lines)
        if len(lines) <= count:
            count -= len(lines)
            yield from lines


def other_dump(records: int, seed: str) -> Iterator[Line]:
    """24 threads, with ids of 2 to 7 digits."""
    share = records // 48 * 2
    counts = [records - 23 * share] + [share] * 23
    threads = [other_thread(int(41 * 1.6 ** i), count, seed) for i, count in enumerate(counts)]
    yield from heapq.merge(*threads, key=lambda line: line[0])


def log(shape: str, records: int, seed: int = 1) -> Iterator[str]:
    """One dump. For make_log.py's shapes, the same records as its command line gives."""
    key = f"{seed}/0"
    yield header(records)
    lines = other_dump(records, key) if shape == "other" else make_log.dump(shape, EPOCH + 1_000_000, records, key)
    yield from (text for _, text in lines)
    yield END_MARKER


def tenfold(hybrid: Path, one_dump: bool) -> Iterator[str]:
    """Ten repeats, 10,000 s apart. In one dump, the last span written starts first and holds all others."""
    first, *body, opening, closing, _ = hybrid.read_text().splitlines(keepends=True)
    inner, records = "\n" + "".join(body), len(body) + 2
    del body
    prefix = str(EPOCH)[:6]
    if one_dump:
        yield header(10 * records)
    for repeat in range(10):
        later = str(int(prefix) + repeat)
        if not one_dump:
            yield first
        yield inner.replace("\n" + prefix, "\n" + later)[1:]
        yield opening if one_dump and repeat == 9 else opening.replace(prefix, later, 1)
        yield closing.replace(prefix, later, 1)
        if not one_dump or repeat == 9:
            yield END_MARKER


def noisy(clean: Path) -> Iterator[str]:
    """Nine bytes of a training job's other output for each byte of the log, all through the dump."""
    rng = random.Random(1)
    others = itertools.cycle([rng.choice(OTHER_TEXT).format(rng.randrange(900_000), rng.randrange(60))
                              for _ in range(10_007)])
    owed = 0
    with clean.open() as lines:
        for line in lines:
            yield line
            owed += 9 * len(line)
            while owed > 0:
                yield (text := next(others))
                owed -= len(text)


def labelled(clean: Path, ranks: int) -> Iterator[str]:
    with clean.open() as lines:
        yield from (f"[rank{rank}]:{line}" for line in lines for rank in range(ranks))


def nested(depth: int) -> Iterator[str]:
    yield header(2 * depth)
    yield from (f"{EPOCH + i} 1 [Add] [Tiling] Start\n" for i in range(depth))
    yield from (f"{EPOCH + depth + i} 1 [Add] [Tiling] End\n" for i in range(depth))
    yield END_MARKER


def unmatched(ends: int) -> Iterator[str]:
    """Ends of one op, while a hundredth as many Starts of another stay open."""
    yield header(ends + ends // 100)
    yield from (f"{EPOCH + i} 1 [Add] [Tiling] Start\n" for i in range(ends // 100))
    yield from (f"{EPOCH + i} 1 [Mul] [Tiling] End\n" for i in range(ends))
    yield END_MARKER


def bar(size: int) -> Iterator[str]:
    piece = "".join(OTHER_TEXT[2].format(step, step % 60) for step in range(1000))
    yield from itertools.repeat(piece, size // len(piece))
    yield from nested(1)


ROUGH = {"nested": nested, "unmatched": unmatched, "bar": bar}
