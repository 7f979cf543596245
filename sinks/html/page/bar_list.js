// A ranking as stacked bars, which shows a screenful at first.
"use strict";

// A part of a bar is {key, name, colour, time}.
const timeOfParts = (parts) => sum(parts.map(({ time }) => time));

// `kinds` is {key: [name, colour]}, and `times` is {key: time}. Gives the parts that took time.
const partsOf = (kinds, times) =>
  Object.entries(kinds).map(([key, [name, colour]]) => ({ key, name, colour, time: times[key] })).filter(({ time }) => time > 0);

const phaseParts = (phases) =>
  partsOf(Object.fromEntries(Object.keys(phases).map((phase) => [phase, [phase, phaseColour(phase)]])), phases);

// Lines for a tooltip.
const partLines = (parts) =>
  parts.map(({ name, colour, time }) => [swatch(colour), `${name} ${timeText(time)} (${percentText(time / timeOfParts(parts))})`]);

const partsLegend = (parts) =>
  legend(parts.map(({ name, colour, time }) => [colour, `${name} ${percentText(time / timeOfParts(parts))}`]));

// It fills its parent if the parts add up to `full`.
const stackedBar = (parts, full) =>
  el("div", { class: "bar", style: { width: cssPercent(fraction(timeOfParts(parts), full)) } },
    parts.map(({ key, colour, time }) =>
      el("span", { "data-part": key, style: { width: cssPercent(time / timeOfParts(parts)), background: colour } })));

// rows: [{name, remark?, parts, lines?, onChoose?}], where `lines` go into the tooltip
// whole: the time that shares are of, if they are shown
// count, noun: how many there were in all, and of what
// beyond: where to find those that are not in `rows`
function barList({ rows, whole, count = rows.length, noun, beyond, screenful = 10 }) {
  const list = el("div", { class: "bars" });
  const cap = el("div");
  const longest = largest(rows.map(({ parts }) => timeOfParts(parts)));
  const figures = (time) => [
    el("span", { class: "number" }, timeText(time)),
    el("span", { class: "number note" }, whole != null && percentText(fraction(time, whole))),
  ];
  const row = ({ name, remark, parts, lines = [], onChoose }) =>
    el("div", { class: onChoose ? "bar-row picks" : "bar-row", onclick: onChoose,
      tip: () => [nameText(name), ...lines, ...partLines(parts)] },
    el(onChoose ? "button" : "span", { tabindex: 0 }, nameText(name), remark && el("span", { class: "note" }, remark)),
    figures(timeOfParts(parts)), el("div", {}, stackedBar(parts, longest)));

  function showMore() {
    draw(rows);
    list.children[screenful].firstChild.focus();
  }
  function draw(shown) {
    const more = count - shown.length;
    const button = shown.length < rows.length && el("button", { onclick: showMore }, "Show more");
    fill(list, shown.map(row),
      more > 0 && el("div", { class: "bar-row rest" }, el("span", { class: "note" }, counted(more, `more ${noun}`)),
        figures(whole - sum(shown.map(({ parts }) => timeOfParts(parts)))), el("div", {}, button)));
    fill(cap, foldNote(more > 0 && !button && `This list ends at ${counted(shown.length, noun)}; ${beyond}.`));
  }
  draw(rows.slice(0, screenful));
  return [list, cap];
}
