// Each step or iteration as a stacked bar.

const iterationParts = {
  computing: ["computing", partColours.computing],
  communication: ["communication, not overlapped", partColours.communication],
  free: ["idle", partColours.free],
  stall: ["stall", "var(--compile)"],
  between: ["between requests", "var(--other)"],
};
const mostIterationRows = 8; // more are drawn as columns

// `time` leaves out stalls and waits between requests, as the headline does.
const iterationOf = ([number, tokens, start, end, time, computing, communication, free, stall, between], { noun, device }) =>
  ({ device, number, name: `${noun} ${number}`, start, end, time, remark: tokens > 0 && counted(tokens, "token"),
    segments: segmentsOf(iterationParts, { computing, communication, free, stall, between }) });

// A long stall is cut at the top, so that the other columns can still be read.
function iterationColumns(iterations, noun, onChoose) {
  const totals = iterations.map(({ segments }) => timeOfSegments(segments));
  const high = Math.min(largest(totals), 2 * largest(iterations.map(({ time }) => time)));
  const linesAt = (i) => [`${iterations[i].name}: ${timeText(totals[i])}`, iterations[i].remark, ...segmentLines(iterations[i].segments)];
  const reading = { label: `Each ${noun}`, start: totals.indexOf(largest(totals)), linesAt, onChoose: (i) => onChoose?.(iterations[i]) };
  return [columnChart(iterations, high, noun, reading), foldNote(largest(totals) > 1.05 * high && "A column that reaches the top is cut there.")];
}

function seriesView(series, choose, show) {
  const iterations = series.rows.map((row) => iterationOf(row, series));
  const parts = Object.entries(iterationParts).filter(([part]) => iterations.some(({ segments }) => segments.some(({ key }) => key === part)));
  function pointer(role) {
    const iteration = iterationOf(series[role], series);
    const remark = iteration.segments.some(({ key }) => key === "stall" || key === "between") ? ", without its long wait" : "";
    return el("p", { class: `note ${role}-iteration` }, `The ${role} is ${iteration.name}: ${timeText(iteration.time)}${remark}. `,
      show && timelineLink(() => show(iteration)));
  }
  return [
    iterations.length > mostIterationRows ? iterationColumns(iterations, series.noun, choose)
      : barList({ rows: iterations.map((iteration) => ({ ...iteration, onChoose: choose && (() => choose(iteration)) })) }),
    legend(parts.map(([, [name, colour]]) => [colour, name])),
    series.median && series.count > 1 && [pointer("median"), series.slowest[0] !== series.median[0] && pointer("slowest")],
    foldNote(series.stride > 1 && `Each column is the longest of ${countText(series.stride)} in a row, of ${countText(series.count)} in all.`),
  ];
}

// Returns the section, and showKind(kind). `onKind(kind)` is called when the reader chooses other iterations.
function iterationsView({ series, devices, device, has_steps, main_kind }, strip, onKind) {
  if (series.items.length === 0 || (series.count === 1 && series.items[0].count === 1)) return null;
  const [body, chosen] = [el("div"), el("div", { class: "controls" })];
  function release() {
    fill(chosen);
    strip.choosePeriod(null);
    body.querySelector("[tabindex]").focus({ preventScroll: true });
  }
  function choose(iteration) {
    fill(chosen, el("span", {}, "The timeline shows ", el("strong", {}, iteration.name), "."),
      el("button", { onclick: release }, has_steps ? "Show all steps" : "Show all iterations"));
    strip.choosePeriod(iteration);
  }
  function show(iteration) {
    choose(iteration);
    strip.bringIntoView();
  }
  const draw = (i) => fill(body, seriesView(series.items[i], strip && choose, strip && show));
  const placeOf = (kind) => series.items.findIndex((one) => one.device === device && one.kind === kind);
  const titles = series.items.map(({ count, noun, device: own }, i) =>
    [i, counted(count, noun).replace(/batchs$/, "batches") + (devices > 1 ? ` of ${deviceTitle(own)}` : "")]);
  const views = viewSwitch(titles, Math.max(0, placeOf(main_kind)), draw);
  views.onclick = ({ target }) => target.value && onKind(series.items[target.value].kind);
  return {
    section: section("iterations", has_steps ? "Steps" : "Iterations",
      ["The device's time in each one.", strip && " Choose one to fit the timeline to it."], views, body, chosen, foldNote(leftOut(series, "list"))),
    showKind(kind) {
      if (devices === 1 && placeOf(kind) >= 0) views.show(placeOf(kind));
    },
  };
}
