// The table of ops and events, and the histograms of its first rows.
"use strict";

function callRows(items, names, whole) {
  return items.map(([op, event, phase, isRanked, count, bins, self, total, first, min, max, p50, p90, p99]) => ({
    op: names[op], event: names[event], phase, count, bins, self, total, first, min, max, p50, p90, p99,
    share: isRanked ? fraction(self, whole) : null,
    steady: count > 1 ? (total - first) / (count - 1) : null,
  }));
}

const callColumns = [
  { key: "op", title: "op", unit: "text" },
  { key: "event", title: "event", unit: "text", draw: (event, { phase }) => [swatch(phaseColour(phase)), cellText(event)] },
  { key: "self", title: "self", unit: "time", help: "Time in no span inside it" },
  { key: "share", title: "share", unit: "share", help: `Of ${shareBase}` },
  { key: "count", title: "calls", unit: "count" },
  { key: "total", title: "total", unit: "time", help: "The sum of the durations" },
  { key: "first", title: "first", unit: "time", help: "The duration of the first call" },
  { key: "steady", title: "steady", unit: "time", help: "The average duration without the first call" },
  { key: "p50", title: "p50", unit: "time" },
  { key: "p99", title: "p99", unit: "time" },
  { key: "max", title: "max", unit: "time" },
  { key: "phase", title: "phase", unit: "text" },
];

// The scale is that of stages/overview/histogram.hpp.
function histogram({ op, event, phase, count, bins, min, max, p50, p90, p99 }) {
  const [low, high] = [min, max].map((time) => Math.log1p(time * 1e3));
  const microsAt = (place) => Math.round(Math.expm1(low + place * (high - low))) / 1e3;
  const isNarrow = max > min && max < 1.01 * min; // four digits would not tell its ends apart
  const timeAt = (place) => (isNarrow ? instantText(microsAt(place), (max - min) / 10) : timeText(microsAt(place)));
  const linesAt = (i) => [counted(bins[i], "call"), `${timeAt(i / bins.length)} to ${timeAt((i + 1) / bins.length)}`];
  const tallest = largest(bins);
  const width = Math.min(0.88, bins.length / 16);
  const bars = bins.map((calls, i) =>
    (calls ? columnPath(i + (1 - width) / 2, 1, Math.max(0.03, calls / tallest), width) : ""));
  return el("figure", {},
    el("figcaption", {}, el("strong", {}, nameText(op ?? event)),
      el("div", { class: "note" }, nameText(op ? event : "all ops"), `, ${counted(count, "call")}`)),
    plot(bins.length, 1, { label: `Durations of ${op ?? event}`, count: bins.length, linesAt },
      svg("path", { d: bars.join(""), style: { fill: phaseColour(phase) } })),
    axis((max > min ? [0, 0.5, 1] : [0.5]).map((place) => [place, timeAt(place)])),
    note(`p50 ${timeText(p50)} · p90 ${timeText(p90)} · p99 ${timeText(p99)}`));
}

function foldedRowsNote({ items, count, folded_us }) {
  return foldNote(count > items.length &&
    `${counted(count - items.length, "smaller row")}, with ${timeText(folded_us)} of self time in all, did not fit ` +
    "on this page: --reporter=ops lists them, and --op picks some.");
}

// Returns the two sections, and a function that shows one op's rows alone.
function callSections(calls, names, whole, firstView) {
  const body = el("div");
  const figures = el("div", { class: "histograms" });
  const selfOf = (view) => sum(callRows(calls[view].items, names).map(({ self }) => self)) + calls[view].folded_us;

  function drawHistograms(rows) {
    const repeated = rows.filter((row) => row.count > 1).slice(0, 6);
    fill(figures, repeated.length > 0 ? repeated.map(histogram) : note("No row of the table has more than one call."));
  }
  function opSearchHint(query) {
    const searchByOp = () => {
      views.press("by_op");
      draw("by_op", { query });
      body.querySelector("input").focus();
    };
    return ["This view has no op names. ", el("button", { class: "link", onclick: searchByOp }, "Search by op")];
  }
  function showAllOps() {
    draw("by_op");
    views.firstChild.focus();
  }
  function draw(view, { query, onlyOp } = {}) {
    const byOp = view === "by_op";
    const rows = callRows(calls[view].items, names, whole)
      .map((row) => (byOp ? row : { ...row, op: null })).filter(({ op }) => onlyOp == null || op === onlyOp);
    const lost = selfOf("by_op") - selfOf(view);
    fill(body,
      onlyOp != null && el("div", { class: "controls picked" },
        el("span", {}, "Only the op ", el("strong", {}, nameText(onlyOp))), el("button", { onclick: showAllOps }, "Show all ops")),
      dataTable({ columns: callColumns.slice(byOp ? 0 : 1), rows, sortedBy: "self", screenful: 15, query,
        hint: byOp ? null : opSearchHint, onDraw: drawHistograms }),
      foldedRowsNote(calls[view]),
      foldNote(lost > selfOf("by_op") * 1e-9 && `Events with less self time, ${timeText(lost)} in all, did not fit on this page.`));
  }

  const views = viewSwitch(firstView, (view) => draw(view, { query: body.querySelector("input")?.value }));
  const sections = [
    section("calls", "Ops and events",
      "Click a heading to sort. From “first” on, the times are durations of single calls.", views, body),
    section("durations", "Durations",
      "Calls by duration on a logarithmic scale, for the table's first rows as you sort and search it.", figures),
  ];
  function pickOp(op) {
    views.press("by_op");
    draw("by_op", { onlyOp: op });
    sections[0].scrollIntoView();
    body.querySelector(".picked button").focus();
  }
  return { sections, pickOp };
}
