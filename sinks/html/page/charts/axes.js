// Axes and plots. Charts stretch with the window: their shapes are SVG
// without a fixed aspect, and their text is HTML.

// About `count` round values from `low` to `high`.
function roundTicks(low, high, count) {
  if (!(high > low)) return [low];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

// `ticks` is [[place from 0 to 1, label], ...]. Labels near either end lean inwards.
const axis = (ticks) =>
  el("div", { class: "axis" }, ticks.map(([at, label]) =>
    el("span", { class: at < 0.04 ? "first" : at > 0.96 && "last", style: { left: cssPercent(at) } }, label)));

// An axis of times. However short the stretch, its labels differ.
function timeAxis(from, to, count = 6) {
  const times = roundTicks(from, to, count);
  const apart = times.length > 1 ? times[1] - times[0] : (to - from) / 10;
  return axis(times.map((time) => [fraction(time - from, to - from), instantText(time, apart)]));
}

// A drawing in a box of `width` by `height` units. `reading` is as for readable().
const plot = (width, height, reading, ...shapes) =>
  readable(svg("svg", { class: "plot", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" }, shapes), reading);

// The outline of a column one unit wide.
const columnPath = (x, bottom, height, width = 1) => `M${x} ${bottom}v${-height}h${width}v${height}z`;

// A plot between its two axes. `levels` is [[place from the top, label], ...].
const framed = (levels, drawing, axisName, bottomAxis, ...below) =>
  el("div", { class: "chart" },
    el("div", { class: "levels" }, levels.map(([at, label]) => el("span", { style: { top: cssPercent(at) } }, label))),
    el("div", { class: "drawing" }, drawing), el("span", { class: "note" }, axisName), bottomAxis, el("div", { class: "below" }, below));

// Words for `framed()` beside a point of its plot, each way from 0 to 1, on the side that has room.
const markLabel = (across, down, text) =>
  el("span", { class: "mark-label", style: { top: `calc(${cssPercent(down)} - 22px)`,
    [across < 0.5 ? "left" : "right"]: cssPercent(Math.min(across, 1 - across)) } }, text);

// Lines across a plot of `width` by 1 units.
const gridLines = (levels, width) => svg("path", { class: "grid", d: levels.map(([at]) => `M0 ${at}H${width}`).join("") });

// An axis for equal columns, which names about eight of them.
function columnAxis(labels) {
  const every = Math.ceil(labels.length / 8);
  return axis(labels.map((label, i) => [(i + 0.5) / labels.length, label]).filter((_, i) => i % every === 0));
}

// The place of the largest total if it is a fifth above the median, with words for how far; or else null.
function outlier(totals, median = medianOf(totals.filter((total) => total != null))) {
  const highest = largest(totals);
  if (totals.length < 3 || !(median > 0) || highest < 1.2 * median) return null;
  return { at: totals.indexOf(highest), excess: `${countText(Number((highest / median).toPrecision(2)))} times the median` };
}
