"""Run the released ada-pa and a new one side by side, and list what a user's script would see change.

Usage: check_released.py OLD NEW

Files, CSV columns, JSON keys and findings may be added. Text for people, web pages and native traces may change.
Any other difference fails, unless accepted_differences.toml lists it with its reason.
The commands on real recordings need ADA_PA_SAMPLES.
"""
import csv
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ACCEPTED = Path(__file__).resolve().with_name("accepted_differences.toml")
FIXTURES = ACCEPTED.parent.parent / "fixtures"
SAMPLES = Path(os.environ.get("ADA_PA_SAMPLES") or "/no-samples").resolve()
LOG_REPORTERS = [f"--reporter={name}" for name in "basic single-op ops spans html perfetto".split()]
TABLE_REPORTERS = [f"--reporter={name}" for name in "basic ops spans".split()]
OUT = ["-o", "out", "--json"]
# These keys must stay, but what they hold is text for people. `lines` and `remarks` are those of a verdict.
FOR_PEOPLE = {"text", "warnings", "lines", "remarks"}

Arguments = Sequence[str | Path]


def portable(text: str) -> str:
    return text.replace(str(SAMPLES), "samples").replace(str(FIXTURES), "fixtures")


@dataclass
class Command:
    arguments: Arguments
    preparation: Arguments = ()  # the released program runs it first, for both

    def title(self) -> str:
        usual = [*OUT, *LOG_REPORTERS, *TABLE_REPORTERS, "--strict", "out"]
        return portable(" ".join(str(word) for word in [*self.arguments, *self.preparation] if word not in usual))

    def needs_samples(self) -> bool:
        return any(Path(word).is_relative_to(SAMPLES) for word in [*self.arguments, *self.preparation])


def commands() -> Iterator[Command]:
    acl, ns = SAMPLES / "ge/real/pytorch_acl.log", SAMPLES / "ge/real/pytorch_ns.log"
    for log in sorted({*FIXTURES.glob("*.log"), *SAMPLES.glob("ge/[mr]*/*.log"), acl, ns}):
        yield Command([log, *OUT, "--strict", *LOG_REPORTERS])
    for log in FIXTURES / "sn0.log", ns:
        for flags in ("--trace-format=array", "--absolute-time", "--op=Conv", "--event=Tiling", "--min-duration=5us",
                      "--from=100us --to=5ms", "--dump=0 --top=3 -j1 --memory=128M"):
            yield Command([log, *OUT, *flags.split()])
    for name in "kernels", "steps", "cpu-ops", "train_ascend_pt":
        yield Command([FIXTURES / name, *OUT, *TABLE_REPORTERS])
    for name in ("kernels/job-level0/rank0_ascend_pt", "kernels/job-level1/rank1_ascend_pt", "kernels/msprof-2026",
                 "kernels/single-2026_ascend_pt", "kernels/loose/arithmetic-2023", "step-trace/JOB1",
                 "step-trace/pipeline-rank0", "cpu-ops/linear-net", "captures/job-level1/rank0_ascend_pt",
                 "captures/single-2026_ascend_pt"):
        yield Command([SAMPLES / name, *OUT, *TABLE_REPORTERS])
    captures, jobs = SAMPLES / "captures", FIXTURES / "jobs"
    for name in ("job-level0/rank1_ascend_pt", "db-level1/rank0_ascend_pt", "job-pipeline/rank_2_ascend_pt",
                 "loose/trace_view_2024.json"):
        yield Command([captures / name, *OUT])
    for capture, numbers in (FIXTURES / "train_ascend_pt", "2"), (captures / "single-2026_ascend_pt", "3-4"):
        yield Command([capture, *OUT, f"--step={numbers}", "--side=both", "--reporter=ops"])
    ranks = [captures / f"job-level1/rank{rank}_ascend_pt" for rank in (0, 1)]
    for before, after in ranks, (jobs / "healthy", jobs / "slow"):
        yield Command(["diff", before, after, "--json", "--fail-above=5"])
    gpu = SAMPLES / "gpu"
    for capture in (FIXTURES / "raw_ascend_pt", FIXTURES / "gpu", SAMPLES / "raw/made/made_ascend_pt",
                    gpu / "qwen-h100.json.gz", gpu / "vllm-decode.json.gz", gpu / "ddp-a100.json.gz"):
        yield Command([capture, *OUT, "--peak-tflops=300"])
    yield Command(["diff", gpu / "qwen-h100.json.gz", gpu / "qwen-mi300.json.gz", "--json"])
    for pair in (FIXTURES / "sn0.log", FIXTURES / "sn1.log"), (acl, ns):
        yield Command(["diff", *pair, "--json", "--fail-above=5%"])
        yield Command(["timeline", *pair, "-o", "job.pftrace"])
    for steps in FIXTURES / "steps", SAMPLES / "step-trace/JOB1":
        yield Command(["steps", steps, "--json"])
    for job in ([FIXTURES / "sn0.log", FIXTURES / "sn1.log"], [jobs / "slow"], [SAMPLES / "ge/real", acl],
                [SAMPLES / "cpu-ops", acl], [captures / "job-level1"], [captures / "job-pipeline"],
                [SAMPLES / "faults/captures/moe_job"], [SAMPLES / "faults/captures/twice_slow"], [gpu / "two-ranks"]):
        yield Command(["merge", "out", "--json"], preparation=[*job, "-o", "out"])
    yield Command(["no-such.log"])
    yield Command(["--no-such-flag"])


@dataclass
class Change:
    text: str
    new: object = None  # the value, where the text does not give it


def lost(old: object, new: object, where: str) -> Iterator[Change]:
    """Where `new` lacks or changes something that `old` has."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield Change(f"{where}.{key} is gone")
            elif key == "findings":
                yield from lost([f["kind"] for f in value], [f["kind"] for f in new[key]], f"{where}.kinds")
            elif key not in FOR_PEOPLE and not (key == "verdict" and isinstance(value, str)):
                yield from lost(value, new[key], f"{where}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        if where.endswith((".files", ".kinds")):
            yield from (Change(f"{where} lacks {item}") for item in old if item not in new)
        elif len(old) != len(new):
            yield Change(f"{where} has {len(new)} items, had {len(old)}", new)
        else:
            for index, (before, after) in enumerate(zip(old, new)):
                yield from lost(before, after, f"{where}[{index}]")
    elif old != new:
        yield Change(f"{where} is {new!r}, was {old!r}")


def content(path: Path) -> object:
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return [dict(enumerate(row)) for row in csv.reader(file)]
        return json.load(file) if path.suffix == ".json" else None


def outcome(program: Path, released: Path, command: Command) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        if command.preparation:
            subprocess.run([released, *command.preparation], cwd=folder, capture_output=True, timeout=300)
        run = subprocess.run([program, *command.arguments], cwd=folder, capture_output=True, timeout=300)
        files = {str(path.relative_to(folder)): path for path in sorted(Path(folder).rglob("*")) if path.is_file()}
        return {"status": run.returncode,
                "stdout": list(map(json.loads, run.stdout.splitlines())) if "--json" in command.arguments else None,
                **{name: content(path) for name, path in files.items() if "/." not in f"/{name}"}}


def differences(old: Path, new: Path, command: Command) -> Iterator[tuple[str, list[Change]]]:
    """For each output that differs, a line that holds for these very changes and no others."""
    before, after = outcome(old, old, command), outcome(new, old, command)
    for output, value in before.items():
        if changes := list(lost(value, after[output], output)) if output in after else [Change(f"{output} is gone")]:
            digest = hashlib.sha256(portable(repr(changes)).encode()).hexdigest()[:10]
            yield f"{command.title()} | {output} | {digest}", changes


def accepted_lines() -> set[str]:
    entries = tomllib.loads(ACCEPTED.read_text(encoding="utf-8")).get("accepted", [])
    if not all(entry.get("reason") and entry.get("differences") for entry in entries):
        sys.exit(f"{ACCEPTED}: each entry needs a reason and differences.")
    return {line for entry in entries for line in entry["differences"]}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    old, new = (Path(program).resolve() for program in sys.argv[1:])
    accepted = accepted_lines()
    unseen = set(accepted)
    counts: Counter[str] = Counter()
    for command in commands():
        if command.needs_samples() and not SAMPLES.is_dir():
            counts["skipped"] += 1
            continue
        found = dict(differences(old, new, command))
        unseen -= found.keys()
        counts["passed" if found.keys() <= accepted else "failed"] += 1
        for line in sorted(found.keys() - accepted):
            print(f'Not accepted, with {len(found[line])} changes: "{line}"')
            print("".join(f"    {portable(change.text)[:200]}\n" for change in found[line][:5]), end="")

    if counts["skipped"]:
        print("ADA_PA_SAMPLES names no folder, so the commands on real recordings were skipped.")
        unseen = {line for line in unseen if "samples/" not in line}
    for line in sorted(unseen):
        print(f'Accepted but no longer seen, so remove it from {ACCEPTED.name}: "{line}"')
    failed = counts["failed"] + len(unseen)
    print(f"{counts['passed']} passed, {failed} failed, {counts['skipped']} skipped")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
