"""A GPU trace of any length, made by repeating the events of a real one."""
import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path

IDS_A_STEP = 10_000_000
PAUSE_US = 1000
# The numbers that differ from one repetition to the next.
NUMBER = re.compile(r'(?<="ts": )\d+|(?<="id": )\d+|(?<="correlation": )\d+|(?<="External id": )\d+'
                    r'|(?<=ProfilerStep#)\d+')


def tiled(seed: Path, size: int) -> Iterator[str]:
    """About `size` bytes, indented as the profiler writes them."""
    with gzip.open(seed, "rt", encoding="utf-8") as file:
        trace = json.load(file)
    events = trace.pop("traceEvents")
    launches = {event["args"].get("correlation") for event in events if event.get("cat", "").startswith("cuda_")}
    names = [event for event in events if event["ph"] == "M"]
    repeated = [event for event in events if event["ph"] != "M"
                and (event.get("cat") != "kernel" or event["args"]["correlation"] in launches)]
    period = int(max(event["ts"] + event.get("dur", 0) for event in repeated) - min(event["ts"] for event in repeated))

    def written(event: dict[str, object]) -> str:
        args = event.pop("args", None)
        fields = json.dumps(event)[1:-1] + ("" if args is None else f',\n    "args": {json.dumps(args)}')
        return f"  {{\n    {fields}\n  }},\n"

    text = "".join(map(written, repeated))
    pieces = NUMBER.split(text)
    numbers = [(int(match[0]), period + PAUSE_US if text.endswith('"ts": ', 0, match.start())
                else 1 if text.endswith("#", 0, match.start()) else IDS_A_STEP) for match in NUMBER.finditer(text)]
    yield json.dumps(trace)[:-1] + ', "traceEvents": [\n'
    for step in range(max(1, round(size / len(text)))):
        yield "".join(f"{piece}{first + step * stride}" for piece, (first, stride) in zip(pieces, numbers)) + pieces[-1]
    yield "".join(map(written, names)).rstrip(",\n") + "\n]}\n"
