// A device's steps as stacked bars.
"use strict";

const stepKinds = {
  computing: ["computing", "var(--compute)"],
  communication: ["communication that nothing overlaps", "var(--communication)"],
  free: [picksSpans ? "in no span that the filter kept" : "free", "var(--tiling)"],
};
const mostStepRows = 12; // more are drawn as columns

// The host begins a step at `from`, and the device is in it from `start` to `end`.
const stepsOf = (device, rows) =>
  rows.map(([number, from, start, end, computing, communication, free, host]) => {
    const segments = segmentsOf(stepKinds, { computing, communication, free });
    const name = number !== "" ? `step ${number}` : rows.length > 1 ? "the time outside steps" : "all of the capture";
    return { device, number, name, from, start, end, host, segments,
      remark: host != null && `${timeText(host)} on the host`, time: host ?? timeOfSegments(segments) };
  });

const slowestNote = (slowest, { excess }, onShow) =>
  el("p", { class: "slowest" }, `The slowest is ${slowest.name}: ${timeText(slowest.time)}, ${excess}. `,
    onShow && el("button", { class: "link", onclick: () => onShow(slowest) }, "Show it in the timeline"));

// `start` is the place of the one to mark.
function stepColumns(steps, { noun, start, onChoose }) {
  const high = 1.05 * largest(steps.flatMap(({ segments, host }) => [timeOfSegments(segments), host ?? 0])) || 1;
  const levels = roundTicks(0, high, 5).map((time) => [1 - time / high, time ? timeText(time) : "0"]);
  const width = steps.length <= 150 ? 0.85 : 1;
  const left = (i) => i + (1 - width) / 2;
  const tops = steps.map(() => 1);
  const layers = Object.entries(stepKinds).map(([kind, [, colour]]) => {
    const columns = steps.map(({ segments }, i) => {
      const height = (segments.find(({ key }) => key === kind)?.time ?? 0) / high;
      tops[i] -= height;
      return columnPath(left(i), tops[i] + height, height, width);
    });
    return svg("path", { "data-segment": kind, d: columns.join(""), style: { fill: colour } });
  });
  const hostMarks = steps.map(({ host }, i) => (host == null ? "" : `M${left(i)} ${1 - host / high}h${width}`));
  const linesAt = (i) => [steps[i].name, steps[i].remark, `${timeText(timeOfSegments(steps[i].segments))} on the device`, ...segmentLines(steps[i].segments)];
  return framed(levels,
    plot(steps.length, 1, { label: `Each ${noun}`, count: steps.length, start, linesAt, onChoose: (i) => onChoose?.(steps[i]) },
      gridLines(levels, steps.length), layers, svg("path", { class: "line", d: hostMarks.join(""), style: { stroke: "var(--text)" } }),
      start != null && svg("path", { class: "marker", d: `M${start + 0.5} ${1 - steps[start].time / high}h0` })),
    noun, columnAxis(steps.map(({ number }) => number)));
}

function deviceSteps({ device, count, stride, median_us, rows }, isNamed, onChoose, onShow) {
  const steps = stepsOf(device, rows);
  const slow = outlier(steps.map(({ time }) => time), median_us);
  const hasColumns = steps.length > mostStepRows;
  return [
    isNamed && el("h3", {}, deviceTitle(device)),
    slow && slowestNote(steps[slow.at], slow, onShow),
    hasColumns ? stepColumns(steps, { noun: "step", start: slow?.at, onChoose }) : barList({ screenful: mostStepRows,
      rows: steps.map((step) => ({ ...step, onChoose: onChoose && (() => onChoose(step)) })) }),
    legend([...Object.values(stepKinds).map(([name, colour]) => [colour, name]),
      ...(hasColumns && steps.some(({ host }) => host != null) ? [["var(--text)", "on the host"]] : [])]),
    foldNote(stride > 1 && `Each step that is drawn is the slowest of ${countText(stride)} in a row, of ${countText(count)} in all.`),
  ];
}

// Returns the cards of the steps and of the free time by source line, which follows the chosen step.
// `strip` is null without a timeline.
function stepSections(work, strip) {
  const devices = work.steps;
  const free = freeTimeView(work, strip, () => {
    free.show(null);
    free.section.querySelector("button")?.focus({ preventScroll: true });
  });
  const isOnlyStep = devices.count === 1 && devices.items[0]?.count === 1;
  function choose(step) {
    if (!isOnlyStep || step.number !== "") free?.show(step);
    strip.choosePeriod(step);
  }
  function chooseAndShow(step) {
    choose(step);
    strip.bringIntoView();
  }
  const steps = devices.count > 0 &&
    section("steps", "Steps", `The device's time in each step.${strip ? " Choose one for its free time, and to fit the timeline to it." : ""}`,
      devices.items.map((device) => deviceSteps(device, devices.count > 1, strip && (isOnlyStep ? chooseAndShow : choose), strip && chooseAndShow)),
      foldNote(leftOut(devices, "device")));
  return { steps, free: free?.section };
}
