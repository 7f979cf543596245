// The median layer, kernel by kernel.

// Kernels count from 0, as in layer.csv.
function layerChart(kernels) {
  const byFamily = {};
  for (const { family, time } of kernels) byFamily[family] = (byFamily[family] ?? 0) + time;
  const whole = sum(Object.values(byFamily));
  const rows = kernels.map(({ type, shapes, family, time }, number) => ({ number, time, name: `${number}. ${shortType(type)}`,
    lines: [shortType(type) !== type && nameText(type)], remark: shapes && shapesText(shapes), segments: familySegments({ [family]: time }) }));
  const linesAt = (i) => [nameText(kernels[i].type), kernels[i].shapes && nameText(kernels[i].shapes),
    [swatch(familyColours[kernels[i].family]), `${kernels[i].family}, ${timeText(kernels[i].time)} (${percentText(fraction(kernels[i].time, whole))})`]];
  return [
    el("h3", {}, `${counted(kernels.length, "kernel")} in ${timeText(whole)}, in the order in which they run`),
    columnChart(rows, largest(rows.map(({ time }) => time)), "kernel", { label: "Kernels of the layer", linesAt }),
    segmentsLegend(familySegments(byFamily)),
    el("h3", {}, "The longest"),
    barList({ rows: rows.toSorted((a, b) => b.time - a.time), whole, noun: "kernel", screenful: 4 }),
  ];
}

// Returns the section, and showKind(kind). The layer is known only for the kind of iteration with most time.
function layerView({ layer, layers }, { main_kind, main_noun, columns }) {
  if (layer.items.length === 0) return null;
  const body = el("div");
  const hasKinds = columns.filter(({ kind }) => kind !== "outside").length > 1;
  const passes = [...new Set(layer.items.map(({ pass }) => pass))];
  const card = section("layer", main_kind === "iteration" ? "The median layer" : `The median layer of a ${main_noun}`,
    [layers && `A forward pass on this device has ${counted(layers, "layer")}.`, hasKinds && " The layer of other kinds of iteration is not known."],
    viewSwitch(passes.map((pass) => [pass, pass]), passes[0], (pass) => fill(body, layerChart(layer.items.filter((kernel) => kernel.pass === pass)))),
    body, foldNote(leftOut(layer, "kernel")));
  return { section: card, showKind: (kind) => (card.hidden = kind !== null && kind !== main_kind) };
}
