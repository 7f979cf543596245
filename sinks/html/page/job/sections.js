// What the pages of a job have in common, whether its ranks are hosts or devices.
"use strict";

const mostChanges = 50; // as in sinks/batch/job_json.cpp

const textColumn = (key, title, draw) => ({ key, title, unit: "text", draw });
const countColumn = (key, title, draw) => ({ key, title, unit: "count", draw });
const timeColumn = (key, title) => ({ key, title, unit: "time" });
const opColumns = [textColumn("op", "op", (name) => cellText(spokenName(name))),
  textColumn("event", "event", (name) => cellText(spokenName(name)))];

function verdictSection({ verdict }) {
  return el("section", { id: "job-verdict" }, el("h2", {}, verdict.text),
    verdict.remarks.length > 0 && findingsList(verdict.remarks.map((text) => ({ text }))));
}

// What the verdict rests on and lacks.
function caveatsSection({ missing_inputs: missing, missing_shards: shards, skipped, warnings, problems }) {
  const remarks = [...warnings];
  if (problems > 0) remarks.push(`the inputs had ${counted(problems, "problem")}; the table of ranks says where`);
  const rows = [...missing, ...skipped.map((input) => ({ input, reason: "holds no dump" }))];
  if (remarks.length + rows.length === 0) return null;
  return section(missing.length ? "missing" : "remarks",
    missing.length ? `Incomplete: ${counted(missing.length, "input")} missing` : "Remarks",
    shards.length > 0 && `Unfinished shards: ${shards.join(", ")}. Run the batch again with --resume.`,
    findingsList(remarks.map((text) => ({ text }))),
    rows.length > 0 && dataTable({ rows, screenful: 5,
      columns: [textColumn("input", "input"), countColumn("shard", "shard"), textColumn("reason", "reason")] }));
}

function opsSection({ ops, op_count }) {
  const remark = op_count > ops.length && `The top ${ops.length} of ${countText(op_count)}; job_ops.csv has all.`;
  return ops.length > 0 && section("ops", "Ops of all ranks", remark, dataTable({
    screenful: 10,
    view: { sortedBy: "self_us" },
    rows: ops,
    columns: [...opColumns, textColumn("phase", "phase", (phase) => [swatch(phaseColour(phase)), phase]),
      countColumn("count", "calls"), timeColumn("self_us", "self time"), timeColumn("p50_us", "p50"),
      timeColumn("p99_us", "p99"), timeColumn("max_us", "max")],
  }));
}
