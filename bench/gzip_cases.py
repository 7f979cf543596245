"""Captures as they are passed around."""
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, slower, within
from bench.inputs import Unavailable
from bench.report import Row
from bench.timeline_cases import STEPS


def gzip_timeline(bench: Bench) -> Iterator[Row]:
    """a trace_view.json.gz of 1 GB of text, against inflating it alone with ISA-L"""
    if not shutil.which("igzip"):
        raise Unavailable("the peer is igzip, of Debian's package isal")
    trace = bench.inputs.trace(STEPS)

    def compress(path: Path) -> None:
        with path.open("wb") as file:
            subprocess.check_call(["gzip", "-c", trace], stdout=file)

    packed = bench.inputs.kept(f"{trace.parent.name}.json.gz", compress)
    ours, peer = bench.compare(bench.convert(packed), ["igzip", "--test", packed])
    yield Row("1 GB trace_view.json as .gz", ours, [slower(ours, peer, 1.15), within(ours)], "igzip --test", peer)
