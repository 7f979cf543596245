// The page of a comparison, from the data of sinks/html/diff_page.cpp.
"use strict";

const growthText = (growth) => `${growth > 0 ? "+" : ""}${(growth * 100).toFixed(1)}%`;
const beforeAndAfter = ({ before_us, after_us }) => `${timeText(before_us)} → ${timeText(after_us)}`;
const partNames = { communication: "communication that nothing overlaps", free: "device free" };
const mostDetails = 5;
const mostOwners = 8;

function measureName({ measure, basis, kind }) {
  if (measure === "busy") return "busy time, waits excluded";
  if (measure === "computing" && basis === "iteration") return `computing in the median ${kind || "iteration"}`;
  if (measure === "computing") return basis === "host" || basis === "device" ? "computing in a step" : "computing";
  if (basis === "iteration") return `median ${kind || "iteration"}`;
  return basis === "wall" ? "wall time" : `median step on the ${basis}`;
}

function outcomeText({ outcome, limit, reason }) {
  if (outcome === "undecided") return `The gate cannot judge: ${reason}`;
  return `The gate ${outcome}: it allows ${countText(limit * 100)}% of growth.`;
}

function spreadText({ before, after, holds_change }) {
  const range = ({ steps, low_us, high_us }) => `${timeText(low_us)} to ${timeText(high_us)} over ${counted(steps, "step")}`;
  return `Before: ${range(before)}. After: ${range(after)}.${holds_change ? " The change lies within this spread." : ""}`;
}

const verdictSection = ({ verdict, remarks = [], gate, spread }) =>
  section("verdict", "Verdict", null, el("p", { class: "verdict" }, verdict),
    gate.outcome && el("p", { class: `outcome ${gate.outcome}` }, outcomeText(gate)), spread && note(spreadText(spread)),
    remarks.length > 0 && findingsList(remarks.map((text) => ({ text }))));

function gateTiles({ gate, devices }) {
  const on = (side) => (devices && devices.before !== devices.after ? `, on the ${devices[side]}` : "");
  return tiles([[`Before${on("before")}`, timeText(gate.before_us), measureName(gate)],
    [`After${on("after")}`, timeText(gate.after_us), measureName(gate)],
    ["Change", signedTime(gate.after_us - gate.before_us), gate.growth != null && growthText(gate.growth)]]);
}

const warningsSection = (warnings) =>
  warnings.length > 0 && section("warnings", "Warnings", null, findingsList(warnings.map((text) => ({ text }))));

const partsSection = (parts) =>
  section("parts", "Where the change is", `The parts of the median step, as means over the ranks. Under each are its ${mostDetails} largest ` +
    "changes at most, as means over all steps; a collective's time includes what computing overlaps.",
    movements([...parts].sort((a, b) => Math.abs(b.change_us) - Math.abs(a.change_us)).flatMap((part) => [
      { name: el("strong", {}, partNames[part.part] ?? part.part), remark: beforeAndAfter(part), change: part.change_us },
      ...part.details.slice(0, mostDetails).map((detail) =>
        ({ name: nameText(detail.name), remark: beforeAndAfter(detail), change: detail.change_us, isDetail: true }))])),
    glossary([...causesIn(parts.flatMap(({ details }) => details.slice(0, mostDetails).map(({ name }) => name))),
      ...(parts.some(({ part }) => part === "other") ? [["other", "the host's time outside the device's step, and the longest rank's beyond the mean"]] : [])]));

// A table of changes by op, module or family: the largest as bars, and all of them on request.
function ownerChangesSection(table) {
  if (table.rows.count === 0) return null;
  const names = table.columns.filter(({ unit }) => unit === "text");
  const rows = rowsOf(table);
  return section(`table-${table.key}`, table.title, null,
    movements(rows.slice(0, mostOwners).map((row) =>
      ({ name: cellText(names.map(({ key }) => row[key]).filter(Boolean).join(" · ") || "(none)"), remark: beforeAndAfter(row), change: row.change_us }))),
    rows.length > mostOwners && el("details", {}, el("summary", {}, `All ${countText(table.rows.count)}`), drawnTable(table)));
}

const ranksSection = (ranks) =>
  ranks.length > 0 &&
  section("ranks", "Change by rank", "In a mean step. The rank whose own work grew most comes first.", dataTable({
    rows: ranks, screenful: 10,
    columns: [{ key: "rank", title: "rank", unit: "count" }, ...["computing", "communication", "free"].map((part) =>
      ({ key: `${part}_change_us`, title: part, unit: "time" }))],
  }));

function phasesSection(changes, count) {
  const rows = [...new Set(changes.map(({ phase }) => phase))]
    .map((phase) => ({ name: [swatch(phaseColour(phase)), phase],
      change: sum(changes.filter((change) => change.phase === phase).map(({ change_us }) => change_us)) }))
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  return rows.length > 1 && section("phases", "Change by phase", "Self time, summed over the whole of each run.", movements(rows),
    foldNote(count > changes.length && `These are sums of the largest ${countText(changes.length)} changes only.`));
}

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
      name: [nameText(spokenName(change.op)), " · ", nameText(spokenName(change.event))],
      remark: causeText(change), change: change.change_us }))));

function changesSection(changes, count) {
  const column = (unit) => (key, title, more) => ({ key, title, unit, ...more });
  const [text, time, calls] = ["text", "time", "count"].map(column);
  return section("changes", "All changes", null,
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

// Families sum a step up as its parts do; ops and modules are two ways to name the same kernels.
const [families, owners] = [true, false].map((wanted) =>
  data.tables.items.filter(({ key }) => key.endsWith("family") === wanted).map(ownerChangesSection));

show(
  verdictSection(data),
  gateTiles(data),
  warningsSection(data.warnings),
  sideBySide(data.parts.length > 0 ? partsSection(data.parts) : phasesSection(data.changes, data.change_count),
    stacked(...families, ranksSection(data.ranks))),
  sideBySide(...owners),
  data.changes.length === 0
    ? section("changes", "All changes", "No op's calls or self time changed.")
    : [data.parts.length === 0 && largestSection(data.changes), changesSection(data.changes, data.change_count)],
);
