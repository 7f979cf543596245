"""The cases, by the names that the command line gives them.

A case is a function of a file `*_case.py` or `*_cases.py` that takes only a Bench, and yields rows.
"""
import importlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.harness import Bench
from bench.report import Row

CASES: dict[str, Callable[[Bench], Iterator[Row]]] = {
    name: function
    for path in sorted(Path(__file__).parent.glob("*_case*.py"))
    for name, function in vars(importlib.import_module(f"bench.{path.stem}")).items()
    if inspect.isgeneratorfunction(function) and function.__annotations__ == {"bench": Bench, "return": Iterator[Row]}
}
