// The headline figures, and the ops with the most self time.
"use strict";

const { ranking } = data;
const selfTime = sum(Object.values(ranking.phases_us));
const shareBase = data.filter ? "the self time that the filter kept" : "all self time";

// A device's streams run at once, so its busy time is their union.
function deviceTiles({ wall_us, device_busy_us }) {
  const part = (time) => `${percentText(fraction(time, wall_us))} of wall time`;
  if (data.picks_spans) return [["Device busy", timeText(device_busy_us), "with the spans that the filter kept"]];
  return [
    ["Device busy", timeText(device_busy_us), part(device_busy_us)],
    ["Device free", timeText(wall_us - device_busy_us), part(wall_us - device_busy_us)],
  ];
}

function trackTiles({ busy_us, waiting_us, idle_us, tracks }) {
  const [side, track] = data.about_device ? ["Device", "stream"] : ["Host", "thread"];
  const label = (what) => (tracks > 1 ? `${what}, sum of ${counted(tracks, track)}` : what);
  const whole = tracks > 1 ? `these ${track}s' time` : "wall time";
  const remark = (time) => (data.picks_spans
    ? "in the spans that the filter kept" : `${percentText(fraction(time, busy_us + waiting_us + idle_us))} of ${whole}`);
  return [
    [label(`${side} busy`), timeText(busy_us), remark(busy_us)],
    [label("Waiting"), timeText(waiting_us), remark(waiting_us)],
    !data.picks_spans && [label("Idle"), timeText(idle_us), remark(idle_us)],
  ];
}

const headline = () =>
  tiles([
    ["Wall time", timeText(ranking.wall_us), data.filter ? "of what the filter kept" : "first start to last end"],
    ...(ranking.device_busy_us == null ? trackTiles(ranking) : deviceTiles(ranking)),
    ranking.other_side_us > 0 &&
      [`${data.about_device ? "Host" : "Device"} spans, summed`, timeText(ranking.other_side_us), "not in the ranking"],
  ]);

const ownerFigures = (time) => [
  el("span", { class: "number" }, timeText(time)),
  el("span", { class: "number note" }, percentText(fraction(time, selfTime))),
];

function ownerRow({ op, self_us, spans, phases_us }, pickOp) {
  const name = spokenName(op);
  const tip = () => [nameText(name), `${timeText(self_us)} in ${counted(spans, "span")}`, ...phaseLines(phases_us)];
  return el("div", { class: "owner picks", tip, onclick: () => pickOp(name) },
    el("button", {}, nameText(name)), ownerFigures(self_us), el("div", {}, phaseBar(phases_us, ranking.owners[0].self_us)));
}

function ownersSection(pickOp) {
  const screenful = 10;
  const chart = el("div", { class: "owners" });
  const cap = el("div");
  function showMore() {
    draw(ranking.owners.length);
    chart.children[screenful].firstChild.focus();
  }
  function draw(count) {
    const shown = ranking.owners.slice(0, count);
    const more = ranking.owner_count - shown.length;
    const button = count < ranking.owners.length && el("button", { onclick: showMore }, "Show more");
    fill(chart, shown.map((owner) => ownerRow(owner, pickOp)),
      more > 0 && el("div", { class: "owner rest" }, el("span", { class: "note" }, counted(more, "more op")),
        ownerFigures(selfTime - sum(shown.map(({ self_us }) => self_us))), el("div", {}, button)));
    fill(cap, foldNote(more > 0 && !button && `This list ends at ${shown.length} ops; “Ops and events” has more.`));
  }
  draw(screenful);
  const meaning = data.about_device ? "Kernels that run at once each count in full." : "Every instant counts once, for the innermost span.";
  return section("owners", "Self time by op and phase",
    `${meaning} Shares are of ${shareBase}, ${timeText(selfTime)}. Choose an op to see its rows in the table.`,
    chart, phaseLegend(ranking.phases_us), cap);
}
