// The page of a job whose ranks are devices that wait for each other.
"use strict";

const rankPlaces = new Map(data.rank_rows.map(([rank], place) => [rank, place]));
const lateRanks = data.late_ranks.map((rank) => {
  const place = rankPlaces.get(rank.rank);
  const [, inputs, , problems] = data.rank_rows[place];
  return { ...rank, place, problems, input: inputs.join("; ") };
});
const rankColumn = countColumn("rank", "rank", String);
const delayColumns = [timeColumn("late_us", "late"), timeColumn("waited_us", "waited")];

// Nothing for a table without rows.
const titledTable = (title, rows, columns) =>
  rows.length > 0 && [el("h3", {}, title), dataTable({ rows, columns, screenful: 5 })];

function latenessTiles({ straggler, world_size: worldSize }) {
  const causes = { computing: "more computing", free: "more free time", late_start: "a late start", link: "a slow link", unknown: "not shown" };
  return tiles([
    ["Straggler", straggler ? `rank ${straggler.rank}` : "none",
      straggler ? nameText(straggler.inputs.join("; ")) : "of the captured ranks"],
    straggler && ["Late by", timeText(straggler.late_us), `${timeText(straggler.own_lateness_us)} of it its own`],
    straggler && ["Cause", causes[straggler.cause], `against rank ${straggler.compared_with}`],
    ["Ranks", countText(data.ranks), worldSize > data.ranks ? `captured, of ${countText(worldSize)}` : counted(data.collectives, "communication op")],
  ]);
}

function causeSection({ straggler }) {
  if (!straggler) return null;
  const differenceColumns = (title, own) => [textColumn("name", title), timeColumn("change_us", "difference", signedTime),
    timeColumn("before_us", `rank ${straggler.compared_with}`), timeColumn("after_us", `rank ${own}`)];
  const parts = ["computing", "communication", "free"].map((name) => {
    const [before, after] = [straggler.compared_time, straggler.time].map((time) => time[`${name}_us`]);
    return { name, before_us: before, after_us: after, change_us: after - before };
  });
  return section("straggler", `Why rank ${straggler.rank} is late`, `Against rank ${straggler.compared_with}, a typical one of its peers.`,
    dataTable({ rows: parts, columns: differenceColumns("time", straggler.rank) }),
    titledTable("Computing, by op type", straggler.computing, differenceColumns("op type", straggler.explained_by)),
    titledTable("Free time, by source line and cause", straggler.free, differenceColumns("where", straggler.explained_by)),
    titledTable("Groups in which it was late", straggler.groups, [textColumn("title", "group"), ...delayColumns]),
    titledTable("Steps in which it was late", straggler.steps, [textColumn("step", "step"), ...delayColumns]),
    foldNote([straggler.computing, straggler.free, straggler.groups, straggler.steps].some(({ length }) => length >= mostChanges)
      && `A table lists only its ${mostChanges} largest rows.`));
}

function waitsSection() {
  const awaited = data.waited_for.map((one) => ({ ...one,
    who: `${one.rank_is_in_group ? "member" : "rank"} ${one.rank}`, captured: one.captured ? "yes" : "no" }));
  return section("waits", "Who waited for whom", `${countText(data.unmatched)} of ${counted(data.collectives, "communication op")} matched none on another rank.`,
    titledTable("Whom the ranks waited for", awaited,
      [textColumn("who", "waited for"), textColumn("group", "group"), timeColumn("wait_us", "wait"), textColumn("captured", "captured")]),
    titledTable("The latest rank of each group", data.late_in_groups, [textColumn("title", "group"), rankColumn, ...delayColumns]),
    titledTable("The latest rank of each step", data.late_in_steps, [textColumn("step", "step"), rankColumn, ...delayColumns]),
    foldNote([data.late_in_groups, data.late_in_steps].some(({ length }) => length >= mostChanges)
      && `Only the ${mostChanges} groups and steps with the most lateness are listed.`));
}

const lateRanksSection = () => section("ranks", "Ranks", null, dataTable({
  screenful: 10,
  view: { sortedBy: "own_lateness_us" },
  rows: lateRanks,
  columns: [rankColumn, timeColumn("own_lateness_us", "own lateness"),
    ...delayColumns, timeColumn("computing_us", "computing"),
    { ...timeColumn("communication_us", "communication"), help: "Where no computing overlaps it" }, timeColumn("free_us", "free"),
    countColumn("problems", "problems"), textColumn("input", "input")],
}));

show(
  verdictSection(data),
  latenessTiles(data),
  data.missing_inputs.length > 0 && gapsSection(),
  data.steps.length > 0 && section("rank-steps", "Ranks by step",
    "The ranks that caused the most lateness come first. Without a timeline of Level1, transfer includes waiting for ranks that were not captured.",
    ranksByStep(lateRanks, data.straggler ? [data.straggler.rank, ...data.straggler.nearly_as_late] : [])),
  causeSection(data),
  linksSection(),
  waitsSection(),
  lateRanksSection(),
  data.ops.length > 0 && opsSection(),
  data.missing_inputs.length === 0 && gapsSection(),
);
