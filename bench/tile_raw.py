"""Make a long raw capture by repeating the records of a real one with later clocks and higher task ids.

When a stream runs out of 16-bit ids, they start again after a flip record. Dictionaries and frequency records are kept
once; exports are left out.
The source must have one device, no graph replays and no flips but those that end a stream.
"""
import json
import re
import shutil
import struct
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

SLICE_BYTES = 2 << 20
# A record's size, and where its times are.
KINDS = {"api_event.data": (40, (16, 24)), "compact.task_track": (64, (16,)), "compact.node_basic_info": (64, (16,)),
         "additional.tensor_info": (256, (16,)), "additional.context_id_info": (256, (16,)),
         "stars_soc.data": (64, (8,)), "ffts_profile.data": (128, (112, 120)), "ts_track.data": (40, (8,))}
NO_TIME = (0, 2**64 - 1)


def series(folder: Path, kind: str) -> dict[str, bytes]:
    """Each series of one kind by its name, with its slices joined."""
    found: dict[str, bytes] = defaultdict(bytes)
    for path in sorted(folder.glob(f"data/*{kind}*.slice_*"), key=lambda path: (len(path.name), path)):
        if match := re.fullmatch(r"(.*)\.slice_\d+", path.name):
            found[match[1]] += path.read_bytes()
    return found


def records(folder: Path, kind: str, size: int) -> list[bytes]:
    return [record for data in series(folder, kind).values() for record in split(data, size)]


def pairs(text: str) -> dict[str, str]:
    return {key: value.strip() for key, _, value in (line.partition(":") for line in text.split("\n"))}


def side_file(folder: Path, name: str) -> str:
    return next(path for path in folder.glob(f"{name}*") if path.suffix != ".done").read_text("utf-8")


def ticks(record: bytes, offset: int) -> int:
    return int.from_bytes(record[offset:offset + 8], "little")


def split(data: bytes, size: int) -> list[bytes]:
    return [data[at:at + size] for at in range(len(data) % size, len(data), size)]


def write(stem: Path, records: Iterable[bytes]) -> None:
    def save(number: int, data: bytearray) -> None:
        Path(f"{stem}.slice_{number}").write_bytes(data)
        Path(f"{stem}.slice_{number}.done").write_text(f"filesize:{len(data)}\nstarttime:0\nendtime  :0\n")

    number, data = 0, bytearray()
    for record in records:
        if len(data) + len(record) > SLICE_BYTES:
            save(number, data)
            number, data = number + 1, bytearray()
        data += record
    if data:
        save(number, data)


class Tiler:
    def __init__(self, source: Path, device: Path, copies: int) -> None:
        host = source / "host"
        self.copies, self.device = copies, int(device.name.partition("_")[2])
        self.is_wide = any(record[24] == 1 for record in records(host, "expand_stream_spec", 64))
        info = json.loads(side_file(device, "info.json"))
        self.mhz = {"host": Fraction(info["CPU"][0]["Frequency"]),
                    "device": Fraction(info["DeviceInfo"][0]["hwts_frequency"])}
        # Both counters stood at these values at one instant.
        zeros = {side: int(pairs(side_file(device, log))["cntvct"])
                 for side, log in (("host", "host_start.log"), ("device", "dev_start.log"))}
        self.ends: dict[str, int] = {}
        micros = []
        for side, folder in ("host", host), ("device", device):
            stamps = [ticks(record, at) for kind, (size, offsets) in KINDS.items()
                      for record in records(folder, kind, size) for at in offsets if ticks(record, at) not in NO_TIME]
            self.ends[side] = max(stamps)
            micros += [(stamp - zeros[side]) / self.mhz[side] for stamp in (min(stamps), max(stamps))]
        self.period_us = int(max(micros) - min(micros)) + 1000
        types = pairs(b"".join(series(host, "type_info_dic").values()).decode())
        self.flip = next((int(key[5:]) for key, name in types.items() if name == "FLIP_TASK"), None)
        self.thread = int(info["pid"])
        tracks = [struct.unpack_from("<2H2xQ", record, 26) for record in records(host, "compact.task_track", 64)]
        used = [(stream, task) for stream, task, task_type in tracks if task_type != self.flip]
        used += [self.ids(a, b, head >> 10) for record in records(device, "stars_soc.data", 64)
                 for head, a, b in [struct.unpack_from("<H2xHH", record)]]
        self.spans: dict[int, int] = defaultdict(int)  # the ids that one copy uses up in each stream
        for stream, task in used:
            self.spans[stream] = max(self.spans[stream], task + 1)
        if self.flip is None and any(span * copies > 0xFFFF for span in self.spans.values()):
            sys.exit("task ids would wrap, and this capture's runtime has no flip task")

    def ids(self, a: int, b: int, queue_type: int) -> tuple[int, int]:
        """The stream and the task in the two words of a device's record."""
        if self.is_wide:
            are_swapped = a & 0x8000 and queue_type not in (3, 4)
            return (b & 0x7FFF, a & 0x7FFF | b & 0x8000) if are_swapped else (a & 0x7FFF, b)
        if a & 0x1000:
            return a & 0x7FF, b & 0x1FFF | a & 0xE000
        return (b & 0x7FF, a & 0xFFF | b & 0xF000) if a & 0x2000 else (a & 0x7FF, b)

    def shift(self, side: str, copy: int) -> int:
        return round(copy * self.period_us * self.mhz[side])

    def place(self, stream: int, copy: int) -> tuple[int, int]:
        """The batch of a copy in one stream, and what is added to its task ids."""
        span = self.spans.get(stream, 1)
        batch, position = divmod(copy, max(1, 0xFFFF // span))
        return batch, position * span

    def flips(self, kind: str, side: str, copy: int) -> Iterator[bytes]:
        time = self.ends[side] + self.shift(side, copy - 1) + 1
        for stream in self.spans:
            batch, base = self.place(stream, copy)
            if batch and not base and kind == "compact.task_track":
                yield struct.pack("<HHIIIQ4HQ24x", 0x5A5A, 5000, 802, self.thread, 24, time, self.device, stream, 0,
                                  batch, self.flip)
            elif batch and not base and kind == "ts_track.data":
                yield struct.pack("<BBH4xQ4H16x", 1, 14, 40, time, stream, batch, self.flip, 0)

    def renumber(self, record: bytearray, copy: int, count: int) -> None:
        head, magic, a, b = struct.unpack_from("<4H", record)
        stream, task = self.ids(a, b, head >> 10)
        task += self.place(stream, copy)[1]
        forms = ((a, task), (a & 0x8000 | task & 0x7FFF, b & 0x7FFF | task & 0x8000),
                 (a & 0x1FFF | task & 0xE000, b & 0xE000 | task & 0x1FFF),
                 (a & 0xF000 | task & 0xFFF, b & 0xFFF | task & 0xF000))
        a, b = next(form for form in forms if self.ids(*form, head >> 10) == (stream, task))
        struct.pack_into("<4H", record, 0, head & ~0x3C0 | (head + (copy * count << 6)) & 0x3C0, magic, a, b)

    def tile(self, kind: str, side: str, data: bytes, with_flips: bool) -> Iterator[bytes]:
        size, offsets = KINDS[kind]
        originals = split(data, size)
        for copy in range(self.copies):
            if with_flips:
                yield from self.flips(kind, side, copy)
            shift = self.shift(side, copy)
            for record in map(bytearray, originals):
                for at in offsets:
                    if ticks(record, at) not in NO_TIME:
                        struct.pack_into("<Q", record, at, ticks(record, at) + shift)
                ends_stream = kind == "ts_track.data" and record[1] == 14
                if kind == "compact.task_track":
                    stream, task, _, task_type = struct.unpack_from("<3HQ", record, 26)
                    ends_stream = task_type == self.flip
                    if not ends_stream:
                        batch, base = self.place(stream, copy)
                        struct.pack_into("<HH", record, 28, task + base, batch)
                elif kind in ("stars_soc.data", "ffts_profile.data"):
                    self.renumber(record, copy, len(originals))
                if not ends_stream or copy == self.copies - 1:
                    yield record


def tile(source: Path, copies: int, target: Path) -> None:
    devices = list(source.glob("device_[0-9]*"))
    if len(devices) != 1:
        sys.exit(f"{source} must have one device")
    tiler = Tiler(source, devices[0], copies)
    for side, folder in ("host", source / "host"), ("device", devices[0]):
        out = target / folder.name
        left_out = shutil.ignore_patterns("sqlite", "*.complete", *(f"*{kind}*" for kind in KINDS))
        shutil.copytree(folder, out, ignore=left_out)
        for kind in KINDS:
            found = series(folder, kind)
            if side == "device" and kind == "ts_track.data":
                found.setdefault(f"{kind}.{tiler.device}", b"")
            for stem, data in found.items():
                write(out / "data" / stem, tiler.tile(kind, side, data, not stem.startswith("unaging")))
        for path in (p for p in out.glob("end_info*") if p.suffix != ".done"):
            end = json.loads(path.read_text())
            for key, scale in ("collectionTimeEnd", 1), ("clockMonotonicRaw", 1000):
                end[key] = str(int(end[key]) + (copies - 1) * tiler.period_us * scale)
            path.write_text(json.dumps(end, separators=(",", ":")))
