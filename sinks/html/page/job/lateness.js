// The sections of a job whose ranks are devices that wait for each other.
"use strict";

// Each with its `place` in the job's rows.
function lateRanksOf({ rank_rows, late_ranks }) {
  const places = new Map(rank_rows.map(([rank], place) => [rank, place]));
  return late_ranks.map((rank) => {
    const place = places.get(rank.rank);
    const [, inputs, , problems] = rank_rows[place];
    return { ...rank, place, problems, input: inputs.join("; ") };
  });
}

function costLabel({ kind, diagnosis }) {
  if (kind === "uncaptured") return "Waited for it";
  if (kind === "link") return "The link cost";
  return diagnosis === "heavy_stage" ? "Computes longer by" : "Late by";
}

// All but the last come from the verdict itself, so they name what its headline names.
function latenessTiles({ verdict, ranks, world_size, collectives }) {
  const { culprit, reason, cost_us, saving_us } = verdict;
  return tiles([
    ["Held up by", culprit ?? (reason ? "not known" : "nobody"), reason && (culprit && verdict.kind === "straggler" ? `cause: ${reason}` : reason)],
    culprit && cost_us != null && [costLabel(verdict), timeText(cost_us)],
    saving_us != null && ["A balanced job would save", timeText(saving_us), "at most"],
    ["Ranks", countText(ranks), world_size > ranks ? `captured, of ${countText(world_size)}` : counted(collectives, "communication op")],
  ]);
}

// Nothing for a table without rows.
const titledTable = (table) => table?.rows.count > 0 && el("div", {}, el("h3", {}, table.title), drawnTable(table, { screenful: 5 }));

function causeSection({ straggler, verdict }, tables) {
  if (!straggler?.time) return null;
  const { time, compared_time: compared } = straggler;
  const row = (name, before_us, after_us) => ({ name, before_us, after_us, change_us: after_us - before_us });
  // The ranks end together, so the one with the shorter capture began later.
  const rows = [...(straggler.cause === "late_start" ? [row("before its first task", 0, compared.span_us - time.span_us)] : []),
    ...["computing", "communication", "free"].map((name) => row(name, compared[`${name}_us`], time[`${name}_us`]))];
  const [title, remark] = verdict.diagnosis === "heavy_stage"
    ? [`Why ${verdict.culprit} is late`, `Its rank ${straggler.rank} against rank ${straggler.compared_with}, of another stage.`]
    : [`Why rank ${straggler.rank} is late`, `Against rank ${straggler.compared_with}, a typical one of its peers.`];
  return section("straggler", title, remark,
    dataTable({ rows, columns: [textColumn("name", "time"), timeColumn("before_us", `rank ${straggler.compared_with}`),
      timeColumn("after_us", `rank ${straggler.rank}`), timeColumn("change_us", "difference")] }),
    titledTable(tables.take("kernels")),
    sideBySide(titledTable(tables.take("computing")), titledTable(tables.take("free"))),
    sideBySide(titledTable(tables.take("groups")), titledTable(tables.take("steps"))));
}

const waitsSection = ({ unmatched, collectives }, tables) =>
  section("waits", "Who waited for whom", `${countText(unmatched)} of ${counted(collectives, "communication op")} matched none on another rank.`,
    titledTable(tables.take("waited_for")), sideBySide(titledTable(tables.take("late_in_groups")), titledTable(tables.take("late_in_steps"))));

function lateRanksSection(ranks) {
  const ifAny = (column) => (ranks.some((rank) => rank[column.key]) ? [column] : []);
  return section("ranks", "Ranks", "A rank is late when it reaches a collective after most others, and waits when it is there before the last.",
    dataTable({
      screenful: 10,
      view: { sortedBy: "own_lateness_us" },
      rows: ranks,
      columns: [countColumn("rank", "rank"), ...ifAny(countColumn("stage", "stage")), timeColumn("own_lateness_us", "own lateness"),
        timeColumn("late_us", "late"), timeColumn("waited_us", "waited"), timeColumn("computing_us", "computing"),
        ...ifAny({ ...timeColumn("exchange_us", "exchange"), help: "Computing in kernels that wait for other ranks" }),
        { ...timeColumn("communication_us", "communication"), help: "Where no computing overlaps it" }, timeColumn("free_us", "free"),
        countColumn("problems", "problems"), textColumn("input", "input")],
    }));
}

// `tables.take(key)` gives one of the job's tables, which then gets no card of its own.
function latenessSections(job, tables) {
  const ranks = lateRanksOf(job);
  return [
    sideBySide(stagesSection(job, tables), rankStepsSection(job, ranks)),
    causeSection(job, tables),
    linksSection(job),
    waitsSection(job, tables),
    lateRanksSection(ranks),
  ];
}
