// What the pages of a job have in common, whether its ranks are hosts or devices.
"use strict";

const mostChanges = 50; // as in sinks/batch/job_json.cpp

const textColumn = (key, title, draw) => ({ key, title, unit: "text", draw });
const countColumn = (key, title, draw) => ({ key, title, unit: "count", draw });
const timeColumn = (key, title, draw) => ({ key, title, unit: "time", draw });
const opColumns = [textColumn("op", "op", (name) => cellText(spokenName(name))),
  textColumn("event", "event", (name) => cellText(spokenName(name)))];
const rankName = ({ rank, inputs }) => `rank ${rank} (${inputs.join("; ")})`;

function verdictSection({ verdict }) {
  return el("section", { id: "job-verdict" }, el("h2", {}, verdict.text),
    verdict.remarks.length > 0 && findingsList(verdict.remarks.map((text) => ({ text }))));
}

function gapsSection() {
  const { missing_inputs: missing, missing_shards: shards, skipped, warnings } = data;
  const remarks = [...warnings];
  if (data.problems > 0) remarks.push(`the inputs had ${counted(data.problems, "problem")}; the table of ranks says where`);
  const rows = [...missing, ...skipped.map((input) => ({ input, reason: "holds no dump" }))];
  if (remarks.length + rows.length === 0) return null;
  return section(missing.length ? "missing" : "remarks",
    missing.length ? `Incomplete: ${counted(missing.length, "input")} missing` : "Remarks",
    shards.length > 0 && `Unfinished shards: ${shards.join(", ")}. Run the batch again with --resume.`,
    findingsList(remarks.map((text) => ({ text }))),
    rows.length > 0 && dataTable({ rows, screenful: 5,
      columns: [textColumn("input", "input"), countColumn("shard", "shard"), textColumn("reason", "reason")] }));
}

function opsSection() {
  const remark = data.op_count > data.ops.length && `The top ${data.ops.length} of ${countText(data.op_count)}; job_ops.csv has all.`;
  return section("ops", "Ops of all ranks", remark, dataTable({
    screenful: 10,
    view: { sortedBy: "self_us" },
    rows: data.ops,
    columns: [...opColumns, textColumn("phase", "phase", (phase) => [swatch(phaseColour(phase)), phase]),
      countColumn("count", "calls"), timeColumn("self_us", "self time"), timeColumn("p50_us", "p50"),
      timeColumn("p99_us", "p99"), timeColumn("max_us", "max")],
  }));
}
