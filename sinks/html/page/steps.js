// A device's steps as stacked bars.
"use strict";

const stepKinds = {
  computing: ["computing", "var(--compute)"],
  communication: ["communication that nothing overlaps", "var(--communication)"],
  free: [picksSpans ? "in no span that the filter kept" : "free", "var(--tiling)"],
};
const mostStepRows = 12; // more are drawn as columns

const stepsOf = (rows) =>
  rows.map(([number, from, to, computing, communication, free, host]) => {
    const parts = partsOf(stepKinds, { computing, communication, free });
    return { number, name: number === "" ? "all of the capture" : `step ${number}`, from, to, host, parts, time: host ?? timeOfParts(parts) };
  });

const hostText = ({ host }) => host != null && `${timeText(host)} on the host`;

function stepColumns(steps, start, onChoose) {
  const high = 1.05 * largest(steps.flatMap(({ parts, host }) => [timeOfParts(parts), host ?? 0])) || 1;
  const levels = roundTicks(0, high, 5).map((time) => [1 - time / high, time ? timeText(time) : "0"]);
  const width = steps.length <= 150 ? 0.85 : 1;
  const left = (i) => i + (1 - width) / 2;
  const tops = steps.map(() => 1);
  const layers = Object.entries(stepKinds).map(([kind, [, colour]]) => {
    const columns = steps.map(({ parts }, i) => {
      const height = (parts.find(({ key }) => key === kind)?.time ?? 0) / high;
      tops[i] -= height;
      return columnPath(left(i), tops[i] + height, height, width);
    });
    return svg("path", { "data-part": kind, d: columns.join(""), style: { fill: colour } });
  });
  const hostMarks = steps.map(({ host }, i) => (host == null ? "" : `M${left(i)} ${1 - host / high}h${width}`));
  const linesAt = (i) => [steps[i].name, hostText(steps[i]), `${timeText(timeOfParts(steps[i].parts))} on the device`, ...partLines(steps[i].parts)];
  return framed(levels,
    plot(steps.length, 1, { label: "Steps", count: steps.length, start, linesAt, onChoose: (i) => onChoose?.(steps[i]) },
      gridLines(levels, steps.length), layers, svg("path", { class: "line", d: hostMarks.join(""), style: { stroke: "var(--text)" } }),
      start != null && svg("path", { class: "marker", d: `M${start + 0.5} ${1 - steps[start].time / high}h0` })),
    "step", columnAxis(steps.map(({ number }) => number)));
}

function deviceSteps({ device, count, stride, median_us, rows }, isNamed, onChoose) {
  const steps = stepsOf(rows);
  const slow = outlier(steps.map(({ time }) => time), median_us);
  const slowest = steps[slow?.at];
  const hasColumns = steps.length > mostStepRows;
  return [
    isNamed && el("h3", {}, `NPU ${device}`),
    slow && el("p", { class: "slowest" }, `The slowest is ${slowest.name}: ${timeText(slowest.time)}, ${slow.excess}. `,
      onChoose && el("button", { class: "link", onclick: () => onChoose(slowest) }, "Show it in the timeline")),
    hasColumns ? stepColumns(steps, slow?.at, onChoose) : barList({ screenful: mostStepRows,
      rows: steps.map((step) => ({ ...step, remark: hostText(step), onChoose: onChoose && (() => onChoose(step)) })) }),
    legend([...Object.values(stepKinds).map(([name, colour]) => [colour, name]),
      ...(hasColumns && steps.some(hostText) ? [["var(--text)", "on the host"]] : [])]),
    foldNote(stride > 1 && `Each step that is drawn is the slowest of ${countText(stride)} in a row, of ${countText(count)} in all.`),
  ];
}

// `strip` is null without a timeline.
const stepsSection = (devices, strip) =>
  devices.count > 0 &&
  section("steps", "Steps", `The device's time in each step.${strip ? " Choose one to see it in the timeline." : ""}`,
    devices.items.map((device) => deviceSteps(device, devices.count > 1, strip && (({ from, to }) => strip.reveal(from, to)))),
    foldNote(leftOut(devices, "device")));
