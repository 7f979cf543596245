"""The cases, by the names that the command line gives them."""
from collections.abc import Callable, Iterator

from bench.harness import Bench
from bench.job_merge_case import job_merge
from bench.kernel_cases import kernels
from bench.log_cases import batch, long, many_threads, merge, mixed, other, rough, shapes, startup, threads, zstd
from bench.report import Row
from bench.serial_cases import serial
from bench.timeline_cases import database, long_timeline, timeline

CASES: dict[str, Callable[[Bench], Iterator[Row]]] = {
    case.__name__: case
    for case in (shapes, other, threads, long, many_threads, zstd, mixed, startup, rough, batch, merge,
                 job_merge, kernels, timeline, long_timeline, database, serial)
}
