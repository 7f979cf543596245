"""The commands that ada-pa is measured against."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from bench.measure import Command, Peer

OP_STATISTIC = """
copy (select Device_id, Type as "OP Type", "Accelerator Core" as "Core Type", count(*) as Count,
        round(sum("Duration(us)"), 3) as "Total Time(us)", min("Duration(us)") as "Min Time(us)",
        round(avg("Duration(us)"), 3) as "Avg Time(us)", max("Duration(us)") as "Max Time(us)",
        round(100 * sum("Duration(us)") / sum(sum("Duration(us)")) over (partition by Device_id), 3) as "Ratio(%)"
      from read_csv('{table}', header=true, nullstr='N/A')
      where "Accelerator Core" not in ('HCCL', 'COMMUNICATION')
      group by Device_id, Type, "Accelerator Core" order by 5 desc) to '{out}/op_statistic.csv'
"""


def duckdb() -> str:
    if found := os.environ.get("DUCKDB") or shutil.which("duckdb"):
        return found
    prefix = Path(".cache/duckdb").resolve()
    if not (prefix / "bin/duckdb").exists():
        if not shutil.which("micromamba"):
            sys.exit("The peer is DuckDB: put duckdb or micromamba on PATH, or set DUCKDB.")
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge",
                        "duckdb-cli"], stdout=sys.stderr, check=True)
    return str(prefix / "bin/duckdb")


def basic_reports(log: Path, out: Path) -> Command:
    return Peer(["env", f"DUCKDB={duckdb()}", Path(__file__).with_name("duckdb_peer.sh"), log, out])


def free_time(trace: Path, out: Path) -> Command:
    return Peer(["env", f"DUCKDB={duckdb()}", Path(__file__).with_name("duckdb_timeline_peer.sh"), trace, out])


def op_statistic(table: Path, out: Path) -> Command:
    return Peer([duckdb(), "-c", OP_STATISTIC.format(table=table, out=out)])


def copy(file: Path, out: Path) -> Command:
    """The floor: reading the input, and writing as much."""
    return ["dd", f"if={file}", f"of={out}/copy", "bs=1M", "status=none"]


def write(size: int, out: Path) -> Command:
    return ["dd", "if=/dev/zero", f"of={out}/zeros", "bs=1M", f"count={size}", "iflag=count_bytes", "status=none"]
