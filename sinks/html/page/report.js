// The page of one dump, from the data of sinks/html/html_sink.cpp.
"use strict";

const { ranking } = data;
const names = data.names.map(spokenName);
const selfTime = sum(Object.values(ranking.phases_us));

function setFolderApart(heading) {
  const title = heading.textContent;
  const nameAt = title.lastIndexOf("/") + 1;
  fill(heading, el("small", {}, title.slice(0, nameAt)), title.slice(nameAt));
}

function summary() {
  const counts = [counted(data.records, "record"), counted(data.spans, "span")];
  if (data.instants > 0) counts.push(`${counted(data.instants, "instant")} (in the Perfetto trace only)`);
  if (data.filter) counts.push(`${counted(data.filtered_out, "span")} filtered out by ${data.filter}`);
  return el("p", { class: "note", id: "counts" }, counts.join(" · "));
}

function headline() {
  const { wall_us, busy_us, waiting_us, idle_us, other_side_us, tracks } = ranking;
  const [side, otherSide] = data.about_device ? ["Device", "Host"] : ["Host", "Device"];
  const whole = tracks > 1 ? `${countText(tracks)} tracks' time` : "wall time";
  const part = (time) => `${percentText(fraction(time, busy_us + waiting_us + idle_us))} of ${whole}`;
  return tiles([
    ["Wall time", timeText(wall_us), "first start to last end"],
    [`${side} busy`, timeText(busy_us), part(busy_us)],
    ["Waiting", timeText(waiting_us), part(waiting_us)],
    ["Idle", timeText(idle_us), part(idle_us)],
    other_side_us > 0 && [`${otherSide} spans`, timeText(other_side_us), "not in the ranking"],
  ].filter(Boolean));
}

function ownerRow({ op, self_us, spans, phases_us }, search) {
  const name = spokenName(op);
  const tip = () => [name, `${timeText(self_us)} in ${counted(spans, "span")}`, ...phaseLines(phases_us)];
  return el("div", { class: "owner picks", tip, onclick: () => search(printable(name)) },
    tailKept(name), ownerFigures(self_us), el("div", {}, phaseBar(phases_us, ranking.owners[0].self_us)));
}

const ownerFigures = (time) => [
  el("span", { class: "number" }, timeText(time)),
  el("span", { class: "number note" }, percentText(fraction(time, selfTime))),
];

function ownersSection(search) {
  const chart = el("div", { class: "owners" });
  function draw(count) {
    const shown = ranking.owners.slice(0, count);
    const more = ranking.owner_count - shown.length;
    const button = count < ranking.owners.length && el("button", { onclick: () => draw(Infinity) }, "Show more");
    fill(chart, shown.map((owner) => ownerRow(owner, search)),
      more > 0 && el("div", { class: "owner rest" }, el("span", { class: "note" }, counted(more, "more op")),
        ownerFigures(selfTime - sum(shown.map(({ self_us }) => self_us))), el("div", {}, button)));
  }
  draw(10);
  const meaning = data.about_device ? "" : "Every instant counts once, for the innermost span. ";
  return section("owners", "Self time by op and phase", `${meaning}Click an op to find it in the table.`,
    chart, phaseLegend(ranking.phases_us));
}

function showReport() {
  const hasSpans = data.spans > 0;
  // Where no op stands out, as when every node of a graph has a name of its own, events tell more.
  const firstView = sum(ranking.owners.map(({ self_us }) => self_us)) < selfTime / 5 ? "by_event" : "by_op";
  const calls = callSections(data.calls, names, selfTime, firstView);
  const tooDeep = data.too_deep.spans > 0 &&
    `${counted(data.too_deep.spans, "span")} deeper than ${data.too_deep.levels} levels went to the span at that level.`;
  setFolderApart(document.querySelector("h1"));
  show(summary(), hasSpans && headline(), problemsSection(data.problems), findingsSection(data.findings));
  if (!hasSpans) {
    show(section("empty", "No spans",
      data.filtered_out > 0 ? "The filter left none." : "This input has nothing with both a start and an end."));
  }
  show(chartSections(data.charts), selfTime > 0 && ownersSection(calls.search));
  if (hasSpans) {
    show(activitySection(data.activity, tooDeep,
      data.filtered_out > 0 && "A span that was filtered out shows as the span around it, if there is one."));
  }
  if (selfTime > 0) show(flameSection(data.flame, names, firstView, tooDeep));
  show(tableSections(data.tables), hasSpans && calls.sections);
  show(el("footer", { class: "note" }, "Made by ada-pa.",
    names.some((name) => name.includes("…")) && " A … in a name stands for a part that was too long to keep."));
}

showReport();
