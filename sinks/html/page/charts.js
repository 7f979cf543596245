// Axes, line charts and what else the views share. Charts stretch with the window: their shapes are SVG
// without a fixed aspect, and their text is HTML.
"use strict";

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

// A drawing in a box of `width` by `height` units. `linesAt(place from 0 to 1)` gives its tooltip.
function plot(width, height, linesAt, ...shapes) {
  const tip = ({ clientX, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    return linesAt(Math.min(0.999999, Math.max(0, (clientX - box.left) / box.width)));
  };
  return svg("svg", { class: "plot", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", tip }, shapes);
}

// The outline of a column one unit wide.
const columnPath = (x, bottom, height, width = 1) => `M${x} ${bottom}v${-height}h${width}v${height}z`;

// `lines` is [{name, values}], with a value or null for each label.
function lineChart({ axis: axisName, unit, labels, lines }) {
  const values = lines.flatMap((line) => line.values).filter((value) => value != null);
  const low = -1.05 * largest(values.map((value) => -value));
  const high = 1.05 * largest(values) || 1;
  const across = (i) => (i + 0.5) / labels.length;
  const down = (value) => (high - value) / (high - low);
  const levels = roundTicks(low, high, 5);

  const trace = (line) =>
    line.values.map((value, i) => {
      const point = `${across(i)} ${down(value)}`;
      return value == null ? "" : line.values[i - 1] == null ? `M${point}h0` : `L${point}`;
    }).join("");
  const linesAt = (place) => {
    const i = Math.floor(place * labels.length);
    return [`${axisName} ${labels[i]}`, ...lines.map(({ name, values }, n) =>
      values[i] != null && [swatch(seriesColour(n)), `${name} ${countText(values[i])} ${unit}`])];
  };
  const every = Math.ceil(labels.length / 8);
  return el("div", { class: "line-chart" },
    el("div", { class: "levels" }, levels.map((level) =>
      el("span", { style: { top: cssPercent(down(level)) } }, `${countText(level)} ${unit}`))),
    plot(1, 1, linesAt,
      svg("path", { class: "grid", d: levels.map((level) => `M0 ${down(level)}H1`).join("") }),
      lines.map((line, n) => svg("path", {
        class: labels.length === 1 ? "line lone" : "line", d: trace(line), style: { stroke: seriesColour(n) } }))),
    el("span", { class: "note" }, axisName),
    axis(labels.map((label, i) => [across(i), label]).filter((_, i) => i % every === 0)),
    legend(lines.map(({ name }, n) => [seriesColour(n), name])));
}

// Buttons that call `draw("by_op")` or `draw("by_event")`, as the element's method choose(view) does too.
function viewSwitch(firstView, draw) {
  const buttons = Object.entries({ by_op: "By op", by_event: "All ops together" }).map(([view, title]) =>
    el("button", { value: view, onclick: () => choose(view) }, title));
  function choose(view) {
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === view);
    draw(view);
  }
  choose(firstView);
  return Object.assign(el("div", { class: "controls views" }, buttons), { choose });
}
