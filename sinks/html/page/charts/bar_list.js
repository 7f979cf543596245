// A ranking as stacked bars, which shows a screenful at first.
"use strict";

// A segment of a bar is {key, name, colour, time}.
const timeOfSegments = (segments) => sum(segments.map(({ time }) => time));

// `kinds` is {key: [name, colour]}, and `times` is {key: time}. Gives the segments that took time.
const segmentsOf = (kinds, times) =>
  Object.entries(kinds).map(([key, [name, colour]]) => ({ key, name, colour, time: times[key] })).filter(({ time }) => time > 0);

const phaseSegments = (phases) =>
  segmentsOf(Object.fromEntries(Object.keys(phases).map((phase) => [phase, [phase, phaseColour(phase)]])), phases);

// Lines for a tooltip.
const segmentLines = (segments) =>
  segments.map(({ name, colour, time }) => [swatch(colour), `${name} ${timeText(time)} (${percentText(time / timeOfSegments(segments))})`]);

const segmentsLegend = (segments) =>
  legend(segments.map(({ name, colour, time }) => [colour, `${name} ${percentText(time / timeOfSegments(segments))}`]));

// It fills its parent if the segments add up to `full`.
const stackedBar = (segments, full) =>
  el("div", { class: "bar", style: { width: cssPercent(fraction(timeOfSegments(segments), full)) } },
    segments.map(({ key, colour, time }) =>
      el("span", { "data-segment": key, style: { width: cssPercent(time / timeOfSegments(segments)), background: colour } })));

// rows: [{name, remark?, segments, lines?, onChoose?}], where `lines` go into the tooltip
// whole: the time that shares are of, if they are shown
// count, noun: how many there were in all, and of what
// beyond: where to find those that are not in `rows`
function barList({ rows, whole, count = rows.length, noun, beyond, screenful = 10 }) {
  const list = el("div", { class: "bars" });
  const cap = el("div");
  const longest = largest(rows.map(({ segments }) => timeOfSegments(segments)));
  const figures = (time) => [
    el("span", { class: "number" }, timeText(time)),
    el("span", { class: "number note" }, whole != null && percentText(fraction(time, whole))),
  ];
  const row = ({ name, remark, segments, lines = [], onChoose }) =>
    el("div", { class: onChoose ? "bar-row picks" : "bar-row", onclick: onChoose,
      tip: () => [nameText(name), ...lines, ...segmentLines(segments)] },
    el(onChoose ? "button" : "span", { tabindex: 0 }, nameText(name), remark && el("span", { class: "note" }, remark)),
    figures(timeOfSegments(segments)), el("div", {}, stackedBar(segments, longest)));

  function showMore() {
    draw(rows);
    list.children[screenful].firstChild.focus();
  }
  function draw(shown) {
    const more = count - shown.length;
    const button = shown.length < rows.length && el("button", { onclick: showMore }, "Show more");
    fill(list, shown.map(row),
      more > 0 && el("div", { class: "bar-row rest" }, el("span", { class: "note" }, counted(more, `more ${noun}`)),
        figures(whole - sum(shown.map(({ segments }) => timeOfSegments(segments)))), el("div", {}, button)));
    fill(cap, foldNote(more > 0 && !button && `This list ends at ${counted(shown.length, noun)}; ${beyond}.`));
  }
  draw(rows.slice(0, screenful));
  return [list, cap];
}
