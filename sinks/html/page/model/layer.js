// The median layer, kernel by kernel.
"use strict";

function layerView(kernels) {
  const whole = sum(kernels.map(({ time }) => time));
  const high = 1.05 * largest(kernels.map(({ time }) => time)) || 1;
  const levels = roundTicks(0, high, 4).map((time) => [1 - time / high, time ? timeText(time) : "0"]);
  const byFamily = {};
  for (const { family, time } of kernels) byFamily[family] = (byFamily[family] ?? 0) + time;
  const columns = Object.keys(byFamily).map((family) => svg("path", { "data-segment": family, style: { fill: familyColours[family] },
    d: kernels.map((kernel, i) => (kernel.family === family ? columnPath(i + 0.08, 1, Math.max(0.01, kernel.time / high), 0.84) : "")).join("") }));
  const linesAt = (i) => [nameText(kernels[i].type), kernels[i].shapes && nameText(kernels[i].shapes),
    [swatch(familyColours[kernels[i].family]), `${kernels[i].family}, ${timeText(kernels[i].time)} (${percentText(fraction(kernels[i].time, whole))})`]];
  const longest = kernels.map(({ type, shapes, family, time }, i) =>
    ({ name: `${i + 1}. ${shortType(type)}`, lines: [shortType(type) !== type && nameText(type)],
      remark: shapes && shapesText(shapes), time, segments: familySegments({ [family]: time }) }))
    .sort((a, b) => b.time - a.time);
  return [
    el("h3", {}, `${counted(kernels.length, "kernel")} in ${timeText(whole)}, in the order in which they run`),
    framed(levels, plot(kernels.length, 1, { label: "Kernels of the layer", count: kernels.length, linesAt }, gridLines(levels, kernels.length), columns),
      "kernel", columnAxis(kernels.map((_, i) => i + 1))),
    segmentsLegend(familySegments(byFamily)),
    el("h3", {}, "The longest"),
    barList({ rows: longest, whole, noun: "kernel", screenful: 4 }),
  ];
}

function layerSection({ layer, layers, kinds }) {
  if (layer.items.length === 0) return null;
  const body = el("div");
  const passes = [...new Set(layer.items.map(({ pass }) => pass))];
  return section("layer", "The median layer",
    [layers && `A forward pass on this device has ${counted(layers, "layer")}.`, kinds[0]?.kind && ` This is the median of a ${kindNoun(kinds[0])}'s.`],
    viewSwitch(passes.map((pass) => [pass, pass]), passes[0], (pass) => fill(body, layerView(layer.items.filter((kernel) => kernel.pass === pass)))),
    body, foldNote(leftOut(layer, "kernel")));
}
