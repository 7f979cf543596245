"""Kernel tables without steps, in which ada-pa must find the iterations."""
from collections.abc import Iterator

from bench.harness import Bench, faster, slower, within
from bench.report import Row

ROWS = 2_000_000


def server(bench: Bench) -> Iterator[Row]:
    """a server's table of 10,000 iterations: against a tenth of it, and with --iteration-at"""
    table = bench.inputs.server_table(ROWS)
    ours, tenth, at_norms = bench.compare(bench.convert(table), bench.convert(bench.inputs.server_table(ROWS // 10)),
                                          bench.convert(table, "--iteration-at=Norm"))
    gain = [faster(ours, ours.baseline, 2.5)] if ours.baseline else []
    yield Row("a server's table, 2M kernels", ours, [*gain, slower(ours, tenth, 12), within(ours)], "a tenth", tenth)
    yield Row("--iteration-at on every 4th kernel", at_norms, [slower(at_norms, ours, 1.5), within(at_norms)],
              "default run", ours)


def short_steps(bench: Bench) -> Iterator[Row]:
    """4,000,000 kernels in steps of 24, against a tenth of them"""
    ours, tenth = bench.compare(*(bench.convert(bench.inputs.short_steps(rows)) for rows in (4_000_000, 400_000)))
    yield Row("4M kernels in steps of 24", ours, [slower(ours, tenth, 12), within(ours)], "a tenth", tenth)


def many_shapes(bench: Bench) -> Iterator[Row]:
    """500,000 distinct shapes, as a long serving run has"""
    ours, = bench.compare(bench.convert(bench.inputs.many_shapes(500_000)))
    yield Row("500,000 distinct shapes", ours, [within(ours, 128)])
