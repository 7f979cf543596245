// What each track did over time: a stacked column for each slice, which is full when the track was never idle.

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
  const linesAt = (i) => {
    return [nameText(title), `${timeText(slice_us)} from ${instantText(from_us + i * slice_us, slice_us / 10)}`,
      ...Object.entries(phases).map(([phase, shares]) =>
        shares[i] > 0 && [swatch(phaseColour(phase)), `${phase} ${percentText(shares[i] / fullSlice)}`]),
      totals[i] < fullSlice - layers.length && `in no span ${percentText(1 - totals[i] / fullSlice)}`];
  };
  return plot(slices, fullSlice, { label: `Activity of ${title}`, count: slices, linesAt }, layers);
}

function activitySection(activity, ...remarks) {
  const { from_us, slice_us, slices, lanes } = activity;
  if (slices === 0) return null;
  const hasProcesses = new Set(lanes.map(({ process }) => process).filter(Boolean)).size > 1;
  const shared = lanes.find(({ title }) => title === null);
  return section("activity", "Activity over time",
    `The share of every ${timeText(slice_us)} that each phase took. Time 0 is where --from and --to count from.`,
    el("div", { class: lanes.length > 6 ? "lanes many" : "lanes" },
      lanes.map(({ title, process, tracks, phases }) => {
        const name = title ?? counted(tracks, "other track");
        return [
          el("div", { class: "lane-name" }, nameText(name),
            hasProcesses && title && !title.startsWith(process) && el("span", { class: "note" }, nameText(process))),
          lanePlot(name, phases, activity),
        ];
      }),
      el("span"),
      timeAxis(from_us, from_us + slices * slice_us)),
    legend([...new Set(lanes.flatMap(({ phases }) => Object.keys(phases)))].map((phase) => [phaseColour(phase), phase])),
    foldNote(shared && "Only the busiest tracks are drawn apart: the last lane is the average of the rest.", ...remarks));
}
