// The sections of a job whose straggler is its busiest rank.
"use strict";

const rankName = ({ rank, inputs }) => `rank ${rank} (${inputs.join("; ")})`;

const busyRanks = (job) =>
  ranksOf(job).map((rank) => ({ ...rank, excess: job.median.busy_us ? rank.busy / job.median.busy_us - 1 : null }));

const busiestTiles = ({ straggler, verdict, busiest, median, side, ranks, dumps, spans }) =>
  tiles([
    ["Straggler", straggler ? `rank ${straggler.rank}` : verdict.reason ? "not known" : "none",
      straggler ? nameText(straggler.inputs.join("; ")) : verdict.reason ?? "no rank stands out"],
    ["Busiest rank", timeText(busiest.busy_us), `${signedTime(busiest.busy_us - median.busy_us)} from the median`],
    ["Median rank", timeText(median.busy_us), `${side} busy time, waits excluded`],
    ["Ranks", countText(ranks), `${counted(dumps, "dump")}, ${counted(spans, "span")}`],
  ]);

function differenceSection({ straggler, median }) {
  return straggler && section("straggler", "What makes the difference", `${rankName(straggler)} against the median, ${rankName(median)}`,
    dataTable({
      screenful: 8,
      rows: straggler.changes.map(({ before, after, ...change }) =>
        ({ ...change, callsBefore: before.count, callsAfter: after.count, before: before.self_us, after: after.self_us })),
      columns: [...opColumns, timeColumn("change_us", "difference"), textColumn("cause", "cause"),
        timeColumn("before", "median"), timeColumn("after", "straggler"),
        countColumn("callsBefore", "median's calls"), countColumn("callsAfter", "straggler's calls")],
    }),
    foldNote(straggler.changes.length >= mostChanges && `Only the ${mostChanges} largest differences are listed.`));
}

function busiestSections(job) {
  const ranks = busyRanks(job);
  return [
    section("heat-map", "Ranks by phase", "Red is more time than the median rank spends there, and blue less. Waiting is no part of busy time.",
      heatMap(ranks, ["busy", ...job.phases, "idle"], job.straggler?.rank)),
    differenceSection(job),
    section("ranks", "Ranks", `All of it is in job_ranks.csv. ${ranksRemark(ranks)}`, dataTable({
      screenful: 10,
      view: { sortedBy: "busy" },
      rows: ranks,
      columns: [rankColumn, textColumn("input", "input"), timeColumn("busy", "busy"),
        { key: "excess", title: "above median", unit: "share" }, ...job.phases.map((phase) => timeColumn(phase, phase)),
        timeColumn("idle", "idle"), countColumn("dumps", "dumps"), countColumn("problems", "problems")],
    })),
  ];
}
