// The sections of a job whose ranks are devices that wait for each other.
"use strict";

// Those that caused the longest delay come first.
function lateRanksOf(job) {
  const ranks = new Map(ranksOf(job).map((rank) => [rank.rank, rank]));
  return job.late_ranks.map((rank) => ({ ...ranks.get(rank.rank), ...rank,
    computing_us: rank.computing_us - rank.exchange_us, free_us: rank.free_us - rank.stall_us }));
}

function costLabel({ kind, diagnosis }) {
  if (kind === "uncaptured") return "Waited for it";
  if (kind === "stalls") return "The stalls took";
  if (kind === "link") return "The link cost";
  return diagnosis === "heavy_stage" ? "Computes longer by" : "Late by";
}

// All but the last come from the verdict itself, so they name what its headline names.
function latenessTiles({ verdict, ranks, world_size, collectives }) {
  const { culprit, reason, cost_us, saving_us } = verdict;
  return tiles([
    ["Held up by", culprit ?? (reason ? "not known" : "nobody"), reason && (culprit && verdict.kind === "straggler" ? `cause: ${reason}` : reason)],
    culprit && cost_us != null && [costLabel(verdict), timeText(cost_us)],
    saving_us != null && ["Fixing this would save", timeText(saving_us), "at most"],
    ["Ranks", countText(ranks), world_size > ranks ? `captured, of ${countText(world_size)}` : counted(collectives, "communication op")],
  ]);
}

// Nothing for a table without rows.
const titledTable = (table) => table?.rows.count > 0 && el("div", {}, el("h3", {}, table.title), drawnTable(table, { screenful: 5 }));

// A split of time from --json, as [[name, time]]. The times add up.
const partsOf = ({ computing_us, exchange_us, communication_us, free_us, stall_us }) =>
  [["computing", computing_us - exchange_us], ["exchanges (waiting inside kernels)", exchange_us],
    ["communication", communication_us], ["idle", free_us - stall_us], ["stalls", stall_us]];

function causeSection({ straggler, verdict, findings }, tables) {
  if (!straggler?.time) return null;
  const { time, compared_time: compared } = straggler;
  const row = (name, before_us, after_us) => ({ name, before_us, after_us, change_us: after_us - before_us });
  // The ranks end together, so the one with the shorter capture began later.
  const rows = [...(straggler.cause === "late_start" ? [row("before its first task", 0, compared.span_us - time.span_us)] : []),
    ...partsOf(time).map(([name, after], i) => row(name, partsOf(compared)[i][1], after))].filter((one) => one.before_us || one.after_us);
  const split = dataTable({ rows, columns: [textColumn("name", "time"), timeColumn("before_us", `rank ${straggler.compared_with}`),
    timeColumn("after_us", `rank ${straggler.rank}`), timeColumn("change_us", "difference")] });
  const details = [titledTable(tables.take("kernels")),
    sideBySide(titledTable(tables.take("computing")), titledTable(tables.take("free"))),
    sideBySide(titledTable(tables.take("groups")), titledTable(tables.take("steps")))];
  if (!findings.some(({ kind }) => kind === "straggler"))
    return section("straggler", `Rank ${straggler.rank} against rank ${straggler.compared_with}`,
      `The verdict does not blame rank ${straggler.rank} for these differences.`,
      el("details", {}, el("summary", {}, "Show the differences"), split, details));
  const [title, remark] = verdict.diagnosis === "heavy_stage"
    ? [`Why ${verdict.culprit} computes longer`, `Its rank ${straggler.rank} against rank ${straggler.compared_with}, of another stage.`]
    : [`Why rank ${straggler.rank} is late`, `Against rank ${straggler.compared_with}, a typical one of its peers.`];
  return section("straggler", title, remark, split, details);
}

const waitsSection = (tables) =>
  section("waits", "Who waited for whom", null,
    titledTable(tables.take("waited_for")), sideBySide(titledTable(tables.take("late_in_groups")), titledTable(tables.take("late_in_steps"))));

function lateRanksSection(ranks) {
  const ifAny = (column) => (ranks.some((rank) => rank[column.key]) ? [column] : []);
  return section("ranks", "Ranks",
    `A rank is late when it reaches a collective after most others. It waits when it is there before the last. ${ranksRemark(ranks)}`,
    dataTable({
      screenful: 10,
      rows: ranks,
      columns: [rankColumn, ...ifAny(countColumn("stage", "stage")),
        { ...timeColumn("delay_us", "caused delay"), help: "Lateness that its extra work, its stage or its slow link explains" }, timeColumn("own_lateness_us", "own lateness"),
        timeColumn("late_us", "late"), timeColumn("waited_us", "waited"), timeColumn("computing_us", "computing"),
        ...ifAny({ ...timeColumn("exchange_us", "exchanges"), help: "Time in kernels that wait for other ranks" }),
        { ...timeColumn("communication_us", "communication"), help: "Where no computing overlaps it" }, timeColumn("free_us", "idle"),
        ...ifAny(timeColumn("stall_us", "stalls")), countColumn("problems", "problems"), textColumn("input", "input")],
    }));
}

// `tables.take(key)` gives one of the job's tables, which then gets no card of its own.
function latenessSections(job, tables) {
  const ranks = lateRanksOf(job);
  return [
    tableSection(tables.take("stalls")),
    sideBySide(stagesSection(tables), rankStepsSection(job, ranks)),
    causeSection(job, tables),
    linksSection(job),
    waitsSection(tables),
    lateRanksSection(ranks),
  ];
}
