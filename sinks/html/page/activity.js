// What each track did over time: a stacked column for each slice, which is full when the track was never idle.
"use strict";

const fullSlice = 1000;
const lowestColumn = 50; // so that a little work still shows

function lanePlot(title, phases, { from_us, slice_us, slices }) {
  const tops = new Array(slices).fill(0);
  const totals = tops.map((_, i) => sum(Object.values(phases).map((shares) => shares[i])));
  const layers = Object.entries(phases).map(([phase, shares]) => {
    const columns = shares.map((share, i) => {
      if (share === 0) return "";
      const height = share * Math.max(1, lowestColumn / totals[i]);
      tops[i] += height;
      return columnPath(i, fullSlice - tops[i] + height, height);
    });
    return svg("path", { "data-phase": phase, d: columns.join(""), style: { fill: phaseColour(phase) } });
  });
  const linesAt = (place) => {
    const i = Math.floor(place * slices);
    return [title, `${timeText(slice_us)} from ${timeText(from_us + i * slice_us)}`,
      ...Object.entries(phases).map(([phase, shares]) =>
        shares[i] > 0 && [swatch(phaseColour(phase)), `${phase} ${percentText(shares[i] / fullSlice)}`]),
      totals[i] < fullSlice - layers.length && `in no span ${percentText(1 - totals[i] / fullSlice)}`];
  };
  return plot(slices, fullSlice, linesAt, layers);
}

function activitySection(activity, ...remarks) {
  const { from_us, slice_us, slices, lanes } = activity;
  if (slices === 0) return null;
  const hasProcesses = new Set(lanes.map(({ process }) => process).filter(Boolean)).size > 1;
  const length = slices * slice_us;
  const shared = lanes.find(({ title }) => title === null);
  return section("activity", "Activity over time",
    `The share of every ${timeText(slice_us)} that each phase took. Times count from the first span, as --from and --to do.`,
    el("div", { class: lanes.length > 6 ? "lanes many" : "lanes" },
      lanes.map(({ title, process, tracks, phases }) => {
        const name = title ?? counted(tracks, "other track");
        return [
          el("div", { class: "lane-name", title: name },
            el("div", { class: "clipped" }, name),
            hasProcesses && title && !title.startsWith(process) && el("div", { class: "note clipped" }, process)),
          lanePlot(name, phases, activity),
        ];
      }),
      el("span"),
      axis(roundTicks(from_us, from_us + length, 6)
        .map((time) => [(time - from_us) / length, time ? timeText(time) : "0"]))),
    legend([...new Set(lanes.flatMap(({ phases }) => Object.keys(phases)))].map((phase) => [phaseColour(phase), phase])),
    foldNote(shared && "Only the busiest tracks are drawn apart: the last lane is the average of the rest.", ...remarks));
}
