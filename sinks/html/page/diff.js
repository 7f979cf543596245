// The page of a comparison, from the data of sinks/html/diff_page.cpp.
"use strict";

const measureNames = { step: "The median step", wall: "Wall time", computing: "Computing", busy: "Busy time, waits excluded," };
const gate = data.gate ?? { measure: "busy", before_us: data.busy_before_us, after_us: data.busy_after_us, growth: data.growth };
const growthText = (growth) => `${growth > 0 ? "+" : ""}${(growth * 100).toFixed(1)}%`;

function verdict({ measure, before_us, after_us, growth }) {
  const change = after_us - before_us;
  const movement = change === 0
    ? "did not change"
    : `${change > 0 ? "grew" : "fell"} by ${timeText(Math.abs(change))}${growth == null ? "" : ` (${growthText(growth)})`}`;
  return section("verdict", "Verdict", null,
    el("p", { class: "verdict" }, `${measureNames[measure] ?? measure} ${movement}.`));
}

const gateTiles = ({ before_us, after_us, growth }) =>
  tiles([["Before", timeText(before_us)], ["After", timeText(after_us)],
    ["Change", signedTime(after_us - before_us), growth != null && growthText(growth)]]);

// Bars to the right for more time and to the left for less. `rows` is [{name, remark, change}].
function movements(rows) {
  const left = largest(rows.map(({ change }) => -change));
  const across = (time) => cssPercent(fraction(time, left + largest(rows.map(({ change }) => change))));
  const list = el("div", { class: "movements" }, rows.map(({ name, remark, change }) =>
    el("div", { class: "movement" },
      el("span", {}, name, remark && el("span", { class: "note" }, remark)),
      el("span", { class: "number" }, signedTime(change)),
      el("div", { class: "scale" }, el("div", { class: change > 0 ? "slower" : "faster",
        style: { left: across(left + Math.min(0, change)), width: across(Math.abs(change)) } })))));
  list.style.setProperty("--zero", across(left));
  return list;
}

function phasesSection(changes) {
  const rows = Object.entries(changes).filter(([, change]) => Math.abs(change) >= 0.0005)
    .map(([phase, change]) => ({ name: [swatch(phaseColour(phase)), phase], change }))
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  return rows.length > 1 && section("phases", "Change by phase", "Self time, summed over the whole of each run.", movements(rows));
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
      columns: [text("op", "op"), text("event", "event"), time("change_us", "change", { draw: signedTime }), text("cause", "cause"),
        time("from_count_us", "from count", { draw: signedTime, help: "What the number of calls explains, at the old time for each" }),
        time("from_speed_us", "from speed", { draw: signedTime, help: "The rest of the change" }),
        time("before", "before"), time("after", "after"), calls("callsBefore", "calls before"), calls("callsAfter", "calls after"),
        text("phase", "phase")],
    }),
    foldNote(count > changes.length &&
      `Only the largest ${countText(changes.length)} of ${counted(count, "change")} fit on this page: --json lists them all.`));
}

show(
  verdict(gate),
  gateTiles(gate),
  phasesSection(data.phase_changes_us),
  data.changes.length === 0
    ? section("changes", "All changes", "No op's calls or self time changed.")
    : [largestSection(data.changes), changesSection(data.changes, data.change_count)],
);
