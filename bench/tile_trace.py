"""Make a long trace_view.json from a real one-step trace, by repeating its step.

Usage: python3 -m bench.tile_trace TRACE_VIEW.json STEPS > LONG.json

The producer writes several sections, each of which runs through the whole capture. So does this.
"""
import json
import re
import sys
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

Event = dict[str, Any]

PAUSE_NS = 1_000_003  # between steps
IDS_A_STEP = 100_000
COLLECTIVES_A_STEP = 100
COLLECTIVE_SERIAL = re.compile(r"\d+(?=_\d+$)")  # the 2 of hcom_allReduce__210_2_1


def start_ns(event: Event) -> int:
    return int(Decimal(event["ts"]) * 1000)


class Section:
    """The JSON of some events, encoded once, with a slot for each number that differs from step to step."""

    def __init__(self, events: list[Event], period: int) -> None:
        self.period = period
        self.slots: list[Callable[[int], str]] = []
        text = json.dumps([self.with_slots(event) for event in events])[1:-1] + ", "
        # A slot that stands for a JSON number loses its quotes.
        text = re.sub(r'"#(<slot \d+>)"', r"\1", text)
        self.pieces = re.split(r"<slot (\d+)>", text)
        self.slots = [self.slots[int(index)] for index in self.pieces[1::2]]

    def text(self, step: int) -> str:
        self.pieces[1::2] = [slot(step) for slot in self.slots]
        return "".join(self.pieces)

    def slot(self, fill: Callable[[int], str]) -> str:
        self.slots.append(fill)
        return f"<slot {len(self.slots) - 1}>"

    def counter(self, first: int | str, stride: int) -> str:
        number = int(first)
        return ("" if isinstance(first, str) else "#") + self.slot(lambda step: str(number + step * stride))

    def with_slots(self, event: Event) -> Event:
        start, name = start_ns(event), event["name"]
        event = dict(event, ts=self.slot(lambda step: "%d.%03d" % divmod(start + step * self.period, 1000)))
        if "id" in event:
            if event["cat"] == "HostToDevice":
                event["name"] = "HostToDevice" + self.counter(str(event["id"]), IDS_A_STEP)
            event["id"] = self.counter(event["id"], self.period if event["cat"] == "async_npu" else IDS_A_STEP)
        elif name.startswith("ProfilerStep#"):
            event["name"] = "ProfilerStep#" + self.counter(name.partition("#")[2], 1)
        elif name.startswith("hcom_"):
            event["name"] = COLLECTIVE_SERIAL.sub(lambda serial: self.counter(serial[0], COLLECTIVES_A_STEP), name)
        for key in event.get("args", {}).keys() & {"correlation_id", "connection_id"}:
            event["args"] = {**event["args"], key: self.counter(event["args"][key], IDS_A_STEP)}
        return event


def tiled(seed: Path, steps: int) -> Iterator[str]:
    events: list[Event] = json.loads(seed.read_text(encoding="utf-8"))
    timed = [event for event in events if event["ph"] != "M"]
    spans = [event for event in timed if event["ph"] == "X"]
    end = max(start_ns(span) + int(span["dur"] * 1000) for span in spans)
    period = end - min(map(start_ns, spans)) + PAUSE_NS
    groups: list[list[Event]] = []
    for event in timed:
        if not groups or start_ns(groups[-1][-1]) - start_ns(event) > period // 3:
            groups.append([])
        groups[-1].append(event)

    yield "["
    for group in groups:
        yield from map(Section(group, period).text, range(steps))
    yield json.dumps([event for event in events if event["ph"] == "M"])[1:]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.stdout.writelines(tiled(Path(sys.argv[1]), int(sys.argv[2])))
