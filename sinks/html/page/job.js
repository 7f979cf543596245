// The page of a merged job.
"use strict";

const jobRanks = data.rank_rows.map(([rank, inputs, dumps, problems, wall, busy, idle, ...times]) => ({
  rank, input: inputs.join("; "), dumps, problems, wall, busy, idle,
  excess: data.median.busy_us ? busy / data.median.busy_us - 1 : null,
  ...Object.fromEntries(data.phases.map((phase, i) => [phase, times[i]])),
}));

const mostChanges = 50; // as in sinks/batch/job_json.cpp

const textColumn = (key, title, draw) => ({ key, title, unit: "text", draw });
const countColumn = (key, title, draw) => ({ key, title, unit: "count", draw });
const timeColumn = (key, title, draw) => ({ key, title, unit: "time", draw });
const opColumns = [textColumn("op", "op", (name) => cellText(spokenName(name))),
  textColumn("event", "event", (name) => cellText(spokenName(name)))];
const rankName = ({ rank, inputs }) => `rank ${rank} (${inputs.join("; ")})`;

function jobTiles() {
  const { straggler, busiest, median } = data;
  return tiles([
    ["Straggler", straggler ? `rank ${straggler.rank}` : "none",
      straggler ? nameText(straggler.inputs.join("; ")) : "no rank is 5% above the median"],
    ["Busiest rank", timeText(busiest.busy_us), `${signedTime(busiest.busy_us - median.busy_us)} from the median`],
    ["Median rank", timeText(median.busy_us), `${data.side} busy time, waits excluded`],
    ["Ranks", countText(data.ranks), `${counted(data.dumps, "dump")}, ${counted(data.spans, "span")}`],
  ]);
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

function stragglerSection({ straggler, median }) {
  return straggler && section("straggler", "What makes the difference", `${rankName(straggler)} against the median, ${rankName(median)}`,
    dataTable({
      screenful: 8,
      rows: straggler.changes.map(({ before, after, ...change }) =>
        ({ ...change, callsBefore: before.count, callsAfter: after.count, before: before.self_us, after: after.self_us })),
      columns: [...opColumns, timeColumn("change_us", "difference", signedTime), textColumn("cause", "cause"),
        timeColumn("before", "median"), timeColumn("after", "straggler"),
        countColumn("callsBefore", "median's calls"), countColumn("callsAfter", "straggler's calls")],
    }),
    foldNote(straggler.changes.length >= mostChanges && `Only the ${mostChanges} largest differences are listed.`));
}

function ranksSection() {
  return section("ranks", "Ranks", "All of it is in job_ranks.csv.", dataTable({
    screenful: 10,
    sortedBy: "busy",
    rows: [...jobRanks].sort((a, b) => b.busy - a.busy),
    columns: [countColumn("rank", "rank", String), textColumn("input", "input"), timeColumn("busy", "busy"),
      { key: "excess", title: "above median", unit: "share" }, ...data.phases.map((phase) => timeColumn(phase, phase)),
      timeColumn("idle", "idle"), countColumn("dumps", "dumps"), countColumn("problems", "problems")],
  }));
}

function opsSection() {
  const remark = data.op_count > data.ops.length && `The top ${data.ops.length} of ${countText(data.op_count)}; job_ops.csv has all.`;
  return section("ops", "Ops of all ranks", remark, dataTable({
    screenful: 10,
    sortedBy: "self_us",
    rows: data.ops,
    columns: [...opColumns, textColumn("phase", "phase", (phase) => [swatch(phaseColour(phase)), phase]),
      countColumn("count", "calls"), timeColumn("self_us", "self time"), timeColumn("p50_us", "p50"),
      timeColumn("p99_us", "p99"), timeColumn("max_us", "max")],
  }));
}

show(
  jobTiles(),
  data.missing_inputs.length > 0 && gapsSection(),
  section("heat-map", "Ranks by phase", "Red is more time than the median rank spends there, and blue less. Waiting is no part of busy time.",
    heatMap(jobRanks, ["busy", ...data.phases, "idle"], data.straggler?.rank)),
  stragglerSection(data),
  ranksSection(),
  opsSection(),
  data.missing_inputs.length === 0 && gapsSection(),
);
