// The page of a job whose straggler is its busiest rank.
"use strict";

const jobRanks = data.rank_rows.map(([rank, inputs, dumps, problems, wall, busy, idle, ...times]) => ({
  rank, input: inputs.join("; "), dumps, problems, wall, busy, idle,
  excess: data.median.busy_us ? busy / data.median.busy_us - 1 : null,
  ...Object.fromEntries(data.phases.map((phase, i) => [phase, times[i]])),
}));

function jobTiles() {
  const { straggler, busiest, median } = data;
  return tiles([
    ["Straggler", straggler ? `rank ${straggler.rank}` : "none",
      straggler ? nameText(straggler.inputs.join("; ")) : "no rank stands out"],
    ["Busiest rank", timeText(busiest.busy_us), `${signedTime(busiest.busy_us - median.busy_us)} from the median`],
    ["Median rank", timeText(median.busy_us), `${data.side} busy time, waits excluded`],
    ["Ranks", countText(data.ranks), `${counted(data.dumps, "dump")}, ${counted(data.spans, "span")}`],
  ]);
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
    view: { sortedBy: "busy" },
    rows: [...jobRanks].sort((a, b) => b.busy - a.busy),
    columns: [countColumn("rank", "rank", String), textColumn("input", "input"), timeColumn("busy", "busy"),
      { key: "excess", title: "above median", unit: "share" }, ...data.phases.map((phase) => timeColumn(phase, phase)),
      timeColumn("idle", "idle"), countColumn("dumps", "dumps"), countColumn("problems", "problems")],
  }));
}

show(
  verdictSection(data),
  jobTiles(),
  data.missing_inputs.length > 0 && gapsSection(),
  section("heat-map", "Ranks by phase", "Red is more time than the median rank spends there, and blue less. Waiting is no part of busy time.",
    heatMap(jobRanks, ["busy", ...data.phases, "idle"], data.straggler?.rank)),
  stragglerSection(data),
  ranksSection(),
  opsSection(),
  data.missing_inputs.length === 0 && gapsSection(),
);
