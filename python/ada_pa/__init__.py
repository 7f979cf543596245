"""Where the time of a Huawei Ascend profile went: the answers of ada-pa, for Python."""
from __future__ import annotations

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

__all__ = ["AnalysisError", "analyse"]

PROGRAM = Path(__file__).parent / "portable" / "bin" / "ada-pa"


class AnalysisError(RuntimeError):
    """ada-pa ended with an error. The message is its own, and `status` is its exit status."""

    status: int


def analyse(
    path: str | os.PathLike[str],
    *,
    output: str | os.PathLike[str] | None = None,
    reporters: Sequence[str] = (),
    step: int | tuple[int, int] | None = None,
    top: int | None = None,
    options: Sequence[str] = (),
) -> list[dict[str, Any]]:
    """Return what `ada-pa PATH --json` prints: a dict for each capture, or for each dump of a log.

    path: a capture, exported or not, a log, or a folder of them
    output: the folder for the reports; without it, none is kept
    reporters: the reports to write in place of the usual ones, such as ["html"]; "basic" names the usual ones
    step: one step or iteration, or the first and the last
    top: the number of rows in each table, 10 by default
    options: any other arguments, such as ["--peak-tflops", "376"]

    The program's warnings become Python's. Raises AnalysisError if it fails.
    """
    if isinstance(reporters, str) or isinstance(options, str):
        raise TypeError("reporters and options are lists of strings, not one string")
    arguments = [f"--reporter={name}" for name in reporters]
    if reporters:
        arguments.append("--reporter=none")  # or else the program adds its usual reports
    if step is not None:
        arguments.append(f"--step={step[0]}-{step[1]}" if isinstance(step, tuple) else f"--step={step}")
    if top is not None:
        arguments.append(f"--top={top}")

    with tempfile.TemporaryDirectory(prefix="ada-pa-") as scratch:
        folder = scratch if output is None else os.fspath(output)
        command = [os.fspath(PROGRAM), "--json", f"--output={folder}", *arguments, *options, "--", os.fspath(path)]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")

    if run.returncode != 0:
        error = AnalysisError(run.stderr.strip() or f"ada-pa ended with status {run.returncode}")
        error.status = run.returncode
        raise error
    for line in run.stderr.splitlines():
        warnings.warn(line, RuntimeWarning, stacklevel=2)
    return [json.loads(line) for line in run.stdout.splitlines()]
