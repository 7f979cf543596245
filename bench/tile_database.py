"""Make a long profiler database from a real one-step database, by repeating its step.

Usage: python3 -m bench.tile_database SEED.db STEPS LONG.db

Every table that grows with a capture is repeated, call chains and hardware counters too.
"""
import contextlib
import shutil
import sqlite3
import sys
from pathlib import Path

from bench.tile_trace import COLLECTIVE_SERIAL, COLLECTIVES_A_STEP, IDS_A_STEP, PAUSE_NS

TIMES = {"startNs", "endNs", "timestampNs", "timestamp", "allocationTime", "releaseTime", "activeReleaseTime"}
IDS = {"connectionId", "globalTaskId", "opId", "callchainId"}
STRIDES_OF_ID = {"STEP_TIME": 1, "CONNECTION_IDS": IDS_A_STEP, "PYTORCH_CALLCHAINS": IDS_A_STEP}
NUMBERED_NAMES = {("PYTORCH_API", "name"), ("COMMUNICATION_OP", "opName"), ("COMMUNICATION_TASK_INFO", "name")}
LENGTH = """select max(cast(endNs as integer)) - min(cast(startNs as integer)) from (
  select startNs, endNs from TASK union all select startNs, endNs from PYTORCH_API)"""


def name_in_step(name: str, step: int) -> str:
    if name.startswith("ProfilerStep#"):
        return f"ProfilerStep#{int(name.partition('#')[2]) + step}"
    return COLLECTIVE_SERIAL.sub(lambda serial: str(int(serial[0]) + step * COLLECTIVES_A_STEP), name)


def add_names(database: sqlite3.Connection, steps: int) -> None:
    """Each step and each collective has a name of its own. The table `renamed` leads from the seed's ids to theirs."""
    database.execute("create temp table renamed (step, old integer, new, primary key (step, old))")
    numbered = "select id, value from STRING_IDS where value glob 'ProfilerStep#*' or value glob 'hcom_*[0-9]'"
    for old, name in database.execute(numbered).fetchall():
        for step in range(1, steps):
            new = database.execute("insert into STRING_IDS (value) values (?)", [name_in_step(name, step)]).lastrowid
            database.execute("insert into renamed values (?, ?, ?)", [step, old, new])


def in_step(table: str, column: str, period: int) -> str:
    """The SQL for a column's value in the repeat numbered :step."""
    if (table, column) in NUMBERED_NAMES:
        return f"coalesce((select new from renamed where step = :step and old = {column}), {column})"
    if column in TIMES:
        return f"{column} + :step * {period}"
    if column in IDS:
        return f"{column} + :step * {IDS_A_STEP}"
    if column == "id" and table in STRIDES_OF_ID:
        return f"id + :step * {STRIDES_OF_ID[table]}"
    return column


def tile(seed: Path, steps: int, path: Path) -> None:
    shutil.copyfile(seed, path)
    with contextlib.closing(sqlite3.connect(path.resolve().as_uri(), uri=True)) as database, database:
        database.execute("pragma journal_mode = off")
        database.execute("attach ? as seed", [f"{seed.resolve().as_uri()}?immutable=1"])
        period = database.execute(LENGTH).fetchone()[0] + PAUSE_NS
        add_names(database, steps)
        for [table] in database.execute("select name from seed.sqlite_master where type = 'table'").fetchall():
            columns = [name for [name] in database.execute("select name from pragma_table_info(?)", [table])]
            values = [in_step(table, column, period) for column in columns]
            if values != columns:
                database.executemany(f"insert into main.{table} select {', '.join(values)} from seed.{table}",
                                     ({"step": step} for step in range(1, steps)))
        database.execute("update SESSION_TIME_INFO set endTimeNs = endTimeNs + ?", [(steps - 1) * period])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    tile(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
