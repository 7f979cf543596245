"""Kernel tables."""
from collections.abc import Iterator

from bench import peers
from bench.harness import Bench, faster, within
from bench.report import Row


def kernels(bench: Bench) -> Iterator[Row]:
    """2,000,000 kernels: op_statistic.csv against DuckDB's GROUP BY, and the default run"""
    table = bench.inputs.kernel_table(2_000_000)
    ours, peer, floor = bench.compare(bench.convert(table, "--reporter=op-statistic"),
                                      peers.op_statistic(table, bench.watch.out), bench.copy(table))
    yield Row("2M kernels to op_statistic.csv", ours, [faster(ours, peer, 3), within(ours)], "DuckDB", peer, floor)

    ours, floor = bench.compare(bench.convert(table), bench.copy(table))
    yield Row("2M kernels, default run", ours, [within(ours)], floor=floor)
