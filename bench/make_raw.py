"""A raw capture of torch_npu with invented records: each kernel has an op, a call stack, a launch and shapes.

Only the settings and the dictionary of record types come from the fixture.
"""
import json
import random
import shutil
import struct
from collections import defaultdict
from pathlib import Path

FIXTURE = Path(__file__).resolve().parent.parent / "fixtures/raw_ascend_pt"
SLICE_BYTES = 2 << 20
LAYER = ["RmsNorm", "MatMulV2", "FlashAttentionScore", "MatMulV2", "Add", "RmsNorm", "MatMulV2", "SwiGlu", "MatMulV2",
         "Add"]
KERNELS_A_STEP = 1000
MICROS_A_KERNEL = 100
PROCESS, LAUNCH_THREAD, STREAM = 4100, 4122, 2
MAGIC, NODE_LEVEL, RUNTIME_LEVEL = 0x5A5A, 10_000, 5000


def host_ticks(micros: float) -> int:
    return 700_000_100_000 + int(micros * 100)


def device_ticks(micros: float) -> int:
    return 90_000_050_000 + int(micros * 50)


def field(tag: int, value: bytes) -> bytes:
    return struct.pack("<HI", tag, len(value)) + value


def torch_op(start: float, end: float, name: str, sequence: int = -1, details: bytes = b"") -> bytes:
    head = struct.pack("<QQqQQQQBB", host_ticks(start), host_ticks(end), sequence, PROCESS, PROCESS, PROCESS, 0, 0, 0)
    return field(1, head + field(2, name.encode()) + details)


def tensor(is_output: bool, rows: int, columns: int) -> bytes:
    return struct.pack("<11I", is_output, 2, 1, rows, columns, *[0] * 6)


class Capture:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.files: dict[str, list[bytes]] = defaultdict(list)
        self.hashes: dict[str, int] = {}

    def hash_of(self, text: str) -> int:
        return self.hashes.setdefault(text, 1000 + len(self.hashes))

    def add_op(self, number: int, now: float, op: str) -> None:
        frames = [f"/opt/project/model.py({10 + number % len(LAYER)}): forward",
                  *(f"/opt/project/layers.py({line}): forward" for line in range(1, 9))]
        details = field(3, b"float;float") + field(4, b"8,1024;1024,1024") + field(8, ";".join(frames).encode())
        self.files["torch.op_range"].append(torch_op(now + 10, now + 40, f"aten::{op.lower()}", number, details))
        # The start and the end of the enqueue, then those of the dequeue.
        marks = [(20, PROCESS), (22, PROCESS), (30, LAUNCH_THREAD), (50, LAUNCH_THREAD)]
        for mark, (delay, thread) in enumerate(marks):
            head = struct.pack("<5Q", host_ticks(now + delay), mark, number + 1, thread, PROCESS)
            self.files["torch.op_mark"].append(field(2, head + field(1, f"aclnn{op}".encode())))

    def add_launch(self, number: int, now: float, op: str) -> None:
        def header(level: int, kind: int, size: int, delay: int) -> bytes:
            return struct.pack("<HHIIIQ", MAGIC, level, kind, LAUNCH_THREAD, size, host_ticks(now + delay))

        name = self.hash_of(f"aclnn{op}_{op}")
        wraps, task = divmod(number, 1 << 16)
        core = 0 if op == "MatMulV2" else 2
        tensors = tensor(False, 8, 1024) + tensor(False, 1024, 1024) + tensor(True, 8, 1024)
        for stem, record in {
            "api_event.data": header(NODE_LEVEL, 5, 0, 35) + struct.pack("<QQ", host_ticks(now + 45), name),
            "compact.task_track": header(RUNTIME_LEVEL, 802, 24, 40) + struct.pack("<4H32x", 0, STREAM, task, wraps),
            "compact.node_basic_info":
                header(NODE_LEVEL, 0, 28, 45) + struct.pack("<QIQH18x", name, core, self.hash_of(op), 20),
            "additional.tensor_info":
                (header(NODE_LEVEL, 1, 232, 45) + struct.pack("<QI", name, 3) + tensors).ljust(256, b"\0"),
        }.items():
            self.files[f"host/data/aging.{stem}"].append(record)

    def add_task(self, number: int, now: float) -> None:
        for is_end, delay in enumerate([55, 55 + self.chance.uniform(20, 40)]):
            counter = (2 * number + is_end) % 16
            self.files["device_0/data/stars_soc.data.0"].append(struct.pack(
                "<4HQ48x", is_end | counter << 6, 0x6BD3, STREAM, number % (1 << 16), device_ticks(now + delay)))


def write_slices(stem: Path, records: list[bytes]) -> None:
    length = SLICE_BYTES // len(records[0])
    for number, first in enumerate(range(0, len(records), length)):
        size = Path(f"{stem}.slice_{number}").write_bytes(b"".join(records[first:first + length]))
        Path(f"{stem}.slice_{number}.done").write_text(f"filesize:{size}\n")


def end_later(folder: Path, micros: int) -> None:
    for path in folder.glob("PROF_*/*/end_info*"):
        info = json.loads(path.read_text())
        for key, later in ("clockMonotonicRaw", micros * 1000), ("collectionTimeEnd", micros):
            info[key] = str(int(info[key]) + later)
        path.write_text(json.dumps(info))
    settings = folder / "profiler_info_0.json"
    info = json.loads(settings.read_text())
    info["end_info"] = {key: nanos + micros * 1000 for key, nanos in info["end_info"].items()}
    info["config"]["common_config"].update(profile_memory=False, with_stack=False)
    settings.write_text(json.dumps(info))


def make(folder: Path, kernels: int, seed: int) -> None:
    capture = Capture(seed)
    for number in range(kernels):
        now, op = number * MICROS_A_KERNEL, LAYER[number % len(LAYER)]
        if number % KERNELS_A_STEP == 0:
            end = min(number + KERNELS_A_STEP, kernels) * MICROS_A_KERNEL - 0.5
            capture.files["torch.op_range"].append(torch_op(now, end, f"ProfilerStep#{1 + number // KERNELS_A_STEP}"))
        capture.add_op(number, now, op)
        capture.add_launch(number, now, op)
        capture.add_task(number, now)

    shutil.copytree(FIXTURE, folder, ignore=shutil.ignore_patterns("*.slice_*", "torch.*"))
    end_later(folder, kernels * MICROS_A_KERNEL)
    profile = next(folder.glob("PROF_*"))
    shutil.copy(next(FIXTURE.glob("PROF_*/host/data/*type_info_dic.slice_0")), profile / "host/data")
    names = "".join(f"{number}:{text}\n" for text, number in capture.hashes.items())
    write_slices(profile / "host/data/unaging.additional.hash_dic", [names.encode()])
    for name, records in capture.files.items():
        if name.startswith("torch."):
            (folder / "FRAMEWORK" / name).write_bytes(b"".join(records))
        else:
            write_slices(profile / name, records)
