// Lines over steps. A line named "total" is the whole step, and shows which step is slow.

// `lines` is [{name, values}], with a value for each label.
function lineChart({ title, axis: axisName, unit, labels, lines }) {
  const values = lines.flatMap((line) => line.values);
  const low = -1.05 * largest(values.map((value) => -value));
  const high = 1.05 * largest(values) || 1;
  const down = (value) => (high - value) / (high - low);
  const valueText = (value) => `${countText(value)} ${unit}`;
  const levels = roundTicks(low, high, 5).map((level) => [down(level), `${level} ${unit}`]);
  const total = lines.find(({ name }) => name === "total");
  const colourOf = (line) => (line === total ? "var(--text)" : seriesColour(lines.filter((other) => other !== total).indexOf(line)));
  const slow = total && outlier(total.values);

  const trace = (line) => line.values.map((value, i) => `${i === 0 ? "M" : "L"}${i + 0.5} ${down(value)}h0`).join("");
  const linesAt = (i) => [`${axisName} ${labels[i]}`, ...lines.map((line) =>
    [swatch(colourOf(line)), `${line.name} ${valueText(line.values[i])}`])];
  return [
    slow && el("p", { class: "slowest" },
      `The slowest is ${axisName} ${labels[slow.at]}: ${valueText(total.values[slow.at])}, ${slow.excess}.`),
    framed(levels,
      plot(labels.length, 1, { label: title, count: labels.length, start: slow?.at, linesAt },
        gridLines(levels, labels.length),
        lines.map((line) => svg("path", {
          class: labels.length === 1 ? "line lone" : "line", d: trace(line), style: { stroke: colourOf(line) } })),
        slow && svg("path", { class: "marker", d: `M${slow.at + 0.5} ${down(total.values[slow.at])}h0` })),
      axisName, columnAxis(labels), legend(lines.map((line) => [colourOf(line), line.name]))),
  ];
}

const chartSections = (charts) => charts.map((chart, i) => section(`chart-${i}`, chart.title, null, lineChart(chart)));
