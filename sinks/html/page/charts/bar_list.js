// A ranking as stacked bars, which shows a screenful at first.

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

// rows: [{name, remark?, segments, lines?, cells?, onChoose?}], where `lines` go into the tooltip, and `cells` replace the figures and the bar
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
  const row = ({ name, remark, segments, lines = [], cells, onChoose }) =>
    el("div", { class: onChoose ? "bar-row picks" : "bar-row", onclick: onChoose,
      tip: () => [nameText(name), ...lines, ...segmentLines(segments)] },
    el(onChoose ? "button" : "span", { tabindex: 0 }, nameText(name), remark && el("span", { class: "note" }, remark)),
    cells ?? [figures(timeOfSegments(segments)), el("div", {}, stackedBar(segments, longest))]);

  function showMore() {
    draw(rows);
    list.children[screenful].firstChild.focus();
  }
  function draw(shown) {
    const more = count - shown.length;
    const button = shown.length < rows.length && el("button", { onclick: showMore }, "Show more");
    fill(list, shown.map(row),
      more > 0 && el("div", { class: "bar-row rest" }, el("span", { class: "note" }, counted(more, `more ${noun}`)),
        whole == null ? [el("span"), el("span")] : figures(whole - sum(shown.map(({ segments }) => timeOfSegments(segments)))), el("div", {}, button)));
    fill(cap, foldNote(more > 0 && !button && `This list ends at ${counted(shown.length, noun)}; ${beyond}.`));
  }
  draw(rows.slice(0, screenful));
  return [list, cap];
}

// Stacked columns for [{number, segments}], on an axis of time up to a little over `most`. `reading` is as for readable().
function columnChart(columns, most, noun, reading) {
  const high = 1.05 * most || 1;
  const levels = roundTicks(0, high, 4).map((time) => [1 - time / high, time ? timeText(time) : "0"]);
  const width = columns.length <= 150 ? 0.85 : 1;
  const shapes = columns.map(({ segments }, i) => {
    let top = 1;
    return segments.map(({ key, colour, time }) => {
      const height = Math.min(top, Math.max(0.005, time / high));
      top -= height;
      return svg("path", { "data-segment": key, d: columnPath(i + (1 - width) / 2, top + height, height, width), style: { fill: colour } });
    });
  });
  return framed(levels, plot(columns.length, 1, { ...reading, count: columns.length }, gridLines(levels, columns.length), shapes),
    noun, columnAxis(columns.map(({ number }) => number)));
}
