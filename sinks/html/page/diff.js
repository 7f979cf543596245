// The page of a comparison, from the data of sinks/html/diff_page.cpp.
"use strict";

const growthText = (growth) => `${growth > 0 ? "+" : ""}${(growth * 100).toFixed(1)}%`;
const beforeAndAfter = ({ before_us, after_us }) => `${timeText(before_us)} → ${timeText(after_us)}`;
const mostBars = 8;
const sentenceList = (sentences) => sentences.length > 0 && findingsList(sentences.map((text) => ({ text })));

const verdictSection = ({ verdict, outcome, has_passed, spread, remarks, filter }) =>
  section("verdict", "Verdict", filter && `Both sides are filtered by ${filter}.`, el("p", { class: "verdict" }, verdict),
    outcome && el("p", { class: has_passed ? "outcome" : "outcome failed" }, outcome), spread && note(spread), sentenceList(remarks));

const judgedTiles = ({ title, sides, before_us, after_us, change_us, growth }) =>
  tiles([[sides[0], timeText(before_us), title], [sides[1], timeText(after_us), title],
    ["Change", signedTime(change_us), growth != null && growthText(growth)]]);

const warningsSection = ({ warnings, warning_count }) =>
  warnings.length > 0 && section("warnings", "Warnings", null, sentenceList(warnings),
    foldNote(warning_count > warnings.length && `The terminal shows all ${countText(warning_count)} warnings.`));

// The name of a part's detail is indented.
const breakdownSection = (table) =>
  section("breakdown", table.title, null, movements(rowsOf(table).map((row) => {
    const isDetail = row.name.startsWith(" ");
    return { name: isDetail ? row.name.trim() : el("strong", {}, row.name), remark: beforeAndAfter(row), change: row.change_us, isDetail };
  })));

// The largest changes as bars, and all of them on request.
function barsSection(table) {
  const rows = rowsOf(table);
  return section(`table-${table.key}`, table.title, null,
    movements(rows.slice(0, mostBars).map((row) => ({ name: cellText(row.name), remark: beforeAndAfter(row), change: row.change_us }))),
    table.rows.count > mostBars && el("details", {}, el("summary", {}, `All ${countText(table.rows.count)}`), drawnTable(table)));
}

function diffSection(table) {
  if (table.key === "breakdown") return breakdownSection(table);
  if (table.columns.some(({ key }) => key === "change_us")) return barsSection(table);
  return section(`table-${table.key}`, table.title, null, drawnTable(table));
}

const phasesSection = (phases) =>
  phases.length > 1 && section("phases", "Change by phase", "Self time, summed over the whole of each run.",
    movements(phases.map(({ name, change_us }) => ({ name: [swatch(phaseColour(name)), name], change: change_us }))));

function causeText({ cause, before, after }) {
  const each = ({ self_us, count }) => timeText(self_us / count);
  if (before.count === 0 || after.count === 0) {
    const side = before.count === 0 ? after : before;
    return `${cause}: ${counted(side.count, "call")} of ${each(side)}`;
  }
  const calls = before.count === after.count ? counted(after.count, "call") : `${countText(before.count)} → ${counted(after.count, "call")}`;
  return `${cause}: ${calls}, ${each(before)} → ${each(after)} each`;
}

const largestSection = (changes) =>
  section("largest", "Largest changes", "Self time, summed over the whole of each run.",
    movements(changes.slice(0, 10).map((change) => ({
      name: [cellText(spokenName(change.op)), " · ", cellText(spokenName(change.event))],
      remark: causeText(change), change: change.change_us }))));

function changesSection(changes, count) {
  const column = (unit) => (key, title, more) => ({ key, title, unit, ...more });
  const [text, time, calls] = ["text", "time", "count"].map(column);
  return section("changes", "All changes", "Self time, summed over the whole of each run.",
    dataTable({
      screenful: 15,
      rows: changes.map(({ op, event, before, after, ...change }) => ({ ...change, op: spokenName(op), event: spokenName(event),
        before: before.self_us, after: after.self_us, callsBefore: before.count, callsAfter: after.count })),
      columns: [text("op", "op"), text("event", "event"), time("change_us", "change"), text("cause", "cause"),
        time("from_count_us", "from count", { draw: signedTime, help: "What the number of calls explains, at the old time for each" }),
        time("from_speed_us", "from speed", { draw: signedTime, help: "The rest of the change" }),
        time("before", "before"), time("after", "after"), calls("callsBefore", "calls before"), calls("callsAfter", "calls after"),
        text("phase", "phase")],
    }),
    foldNote(count > changes.length &&
      `Only the largest ${countText(changes.length)} of ${counted(count, "change")} fit on this page: --json lists them all.`));
}

function opSections({ changes, change_count, phases }) {
  if (changes.length === 0) return section("changes", "All changes", "No op's calls or self time changed.");
  return [phasesSection(phases), largestSection(changes), changesSection(changes, change_count)];
}

const sectionsOf = (...keys) => data.tables.items.filter(({ key }) => keys.includes(key)).map(diffSection);

show(
  verdictSection(data),
  data.judged && judgedTiles(data.judged),
  warningsSection(data),
  sideBySide(...sectionsOf("breakdown"), stacked(...sectionsOf("setup", "ranks"))),
  sideBySide(...sectionsOf("by_op", "by_module")),
  sideBySide(...sectionsOf("by_type"), stacked(...sectionsOf("communication", "free"))),
  data.changes && opSections(data),
  sectionsOf("by_shape"),
);
