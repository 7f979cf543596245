"""Generated inputs, made once and kept. Delete their folder after changing a generator."""
import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from bench import make_kernels, make_raw, make_server, make_variants, tile_database, tile_gpu_trace, tile_trace


class Unavailable(Exception):
    """A case lacks something, and is skipped."""


def sample(name: str) -> Path:
    folder = os.environ.get("ADA_PA_SAMPLES")
    if not folder or not Path(folder, name).exists():
        raise Unavailable(f"ADA_PA_SAMPLES names no folder that holds {name}")
    return Path(folder, name)


def write(path: Path, pieces: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)


class Inputs:
    def __init__(self, folder: Path, scale: float, seed: int = 1) -> None:
        self.folder = folder if seed == 1 else folder / f"seed-{seed}"
        self.folder.mkdir(exist_ok=True)
        self.scale = scale
        self.seed = seed

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.scale / 2) * 2)

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            print(f"  generating {path}", file=sys.stderr)
            draft = self.folder / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            make(draft / name)
            (draft / name).rename(path)
        return path

    def text(self, name: str, pieces: Iterable[str]) -> Path:
        return self.kept(name, lambda path: write(path, pieces))

    def log(self, shape: str, records: int) -> Path:
        records = self.scaled(records)
        return self.text(f"{shape}-{records}.log", make_variants.log(shape, records, self.seed))

    def tenfold(self, log: Path, one_dump: bool) -> Path:
        name = f"{log.stem}-tenfold-{'joined' if one_dump else 'apart'}.log"
        return self.text(name, make_variants.tenfold(log, one_dump))

    def noisy(self, log: Path) -> Path:
        return self.text(f"{log.stem}-noisy.log", make_variants.noisy(log))

    def labelled(self, log: Path, ranks: int) -> Path:
        return self.text(f"{log.stem}-{ranks}-ranks.log", make_variants.labelled(log, ranks))

    def rough(self, kind: str, size: int) -> Path:
        size = self.scaled(size)
        return self.text(f"{kind}-{size}.log", make_variants.ROUGH[kind](size))

    def compressed(self, log: Path) -> Path:
        return self.kept(f"{log.name}.zst", lambda path: subprocess.check_call(["zstd", "-q", log, "-o", path]))

    def job(self, shape: str, ranks: int, records: int) -> Path:
        """A folder of logs, one for each rank, from 64 seeds."""
        ranks = self.scaled(ranks)

        @functools.cache
        def text(seed: int) -> str:
            return "".join(make_variants.log(shape, records, seed))

        def make(folder: Path) -> None:
            for rank in range(ranks):
                write(folder / f"rank{rank}.log", [text(rank % 64)])

        return self.kept(f"{shape}-{records}-job-of-{ranks}", make)

    def table(self, folder_name: str, lines: Iterable[str]) -> Path:
        name = "kernel_details.csv"
        return self.kept(folder_name, lambda folder: write(folder / name, lines)) / name

    def kernel_table(self, rows: int) -> Path:
        rows = self.scaled(rows)
        return self.table(f"kernels-{rows}", make_kernels.table(rows, self.seed))

    def server_table(self, rows: int) -> Path:
        """With the first seed, an iteration has 24 layers and 196 kernels. Other seeds give deeper models."""
        layers = 24 + (self.seed - 1) * 13 % 60
        count = max(4, self.scaled(rows) // (8 * layers + 4))
        return self.table(f"server-{count}", make_server.server(count, layers, self.seed))

    def short_steps(self, rows: int) -> Path:
        count = max(4, self.scaled(rows) // 24)
        return self.table(f"short-steps-{count}", make_server.training(count, self.seed))

    def many_shapes(self, shapes: int) -> Path:
        shapes = max(32, self.scaled(shapes))
        return self.table(f"shapes-{shapes}", make_server.many_shapes(shapes, self.seed))

    def made_raw(self, kernels: int) -> Path:
        kernels = self.scaled(kernels)
        return self.kept(f"raw-{kernels}_ascend_pt", lambda folder: make_raw.make(folder, kernels, self.seed))

    def gpu_trace(self, size: int) -> Path:
        return self.text(f"gpu-{size}.pt.trace.json", tile_gpu_trace.tiled(sample("gpu/qwen-h100.json.gz"), size))

    def trace(self, steps: int) -> Path:
        """450 steps are 1 GB."""
        seed = sample("captures/job-level1/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json")
        steps = self.scaled(steps)
        return self.kept(f"trace-{steps}",
                         lambda folder: write(folder / seed.name, tile_trace.tiled(seed, steps))) / seed.name

    def database(self, steps: int) -> Path:
        seed = sample("captures/db-level1/rank1_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_1.db")
        steps = self.scaled(steps)

        def make(folder: Path) -> None:
            folder.mkdir()
            tile_database.tile(seed, steps, folder / seed.name)

        return self.kept(f"database-{steps}", make) / seed.name
