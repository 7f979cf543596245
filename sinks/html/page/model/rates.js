// Each shape's TFLOPS against the peak.

const tflopsText = (tflops) => `${countText(Number(tflops.toPrecision(3)))} TFLOPS`;

function ratesSection({ rates }) {
  if (rates.items.length === 0) return null;
  const full = largest(rates.items.flatMap(({ tflops, peak }) => [tflops, peak ?? 0]));
  const peaks = [...new Set(rates.items.filter(({ peak }) => peak).map(({ peak }) => tflopsText(peak)))];
  const rows = rates.items.map(({ type, shapes, data_type, family, count, time, tflops, gb_per_s, peak }) => ({
    name: `${shortType(type)}, ${timeText(time)}`, remark: shapesText(shapes), segments: [],
    lines: [shortType(type) !== type && nameText(type), data_type, counted(count, "call"),
      `${tflopsText(tflops)}${peak ? ` of a peak of ${tflopsText(peak)}` : ""}`, gb_per_s && `${numberText(gb_per_s)} GB/s of inputs and outputs`],
    cells: [el("span", { class: "number" }, tflopsText(tflops)), el("span", { class: "number note" }, peak && percentText(tflops / peak)),
      el("div", { class: "rate" }, peak && el("div", { class: "peak", style: { width: cssPercent(peak / full) } }),
        el("div", { class: "bar", style: { width: cssPercent(fraction(tflops, full)), background: familyColours[family] } }))],
  }));
  return section("rates", "TFLOPS by shape",
    `The shapes with the most time come first. ${peaks.length > 0 ? `The line is the peak${peaks.length > 1 ? " for each data type" : ""}: ${peaks.join(", ")}.`
      : "The capture does not tell the peak: give it with --peak-tflops."}`,
    barList({ rows, count: rates.count, noun: "shape", screenful: 6, beyond: "efficiency.csv has all" }));
}
