// The flame graph's frames and its card.

// Each row is [parent, op, event, phase, calls, self, folded], and comes after its parent. Returns all frames.
function framesOf(rows, names, showsOps) {
  const frames = [];
  for (const [parentAt, opAt, eventAt, phase, calls, self, folded] of rows) {
    const parent = frames[parentAt];
    const op = showsOps && (names[opAt] ?? "(other ops)");
    const event = names[eventAt] ?? "(other events)";
    const name = parent ? [op, event !== op && event].filter(Boolean).join(" · ") : "all";
    const frame = { parent, op, event, name, phase, calls, self, folded, total: self + folded, children: [] };
    if (folded > 0) frame.children.push({ parent: frame, name: "(folded)", total: folded, children: [] });
    parent?.children.push(frame);
    frames.push(frame);
  }
  for (const frame of frames.slice(1).reverse()) frame.parent.total += frame.total;
  for (const frame of frames) frame.children.sort((a, b) => b.total - a.total);
  return frames;
}

function flameSection(flame, names, firstView, ...remarks) {
  const body = el("div");
  function draw(view) {
    const frames = framesOf(flame[view], names, view === "by_op");
    const folded = sum(frames.map((frame) => frame.folded));
    const pooled = flame[view].slice(1);
    fill(body, flameGraph(frames[0]), foldNote(
      view === "by_op" && pooled.some(([, op]) => op === null) &&
        `Ops beyond the ${flame.most_names} longest are drawn as (other ops).`,
      pooled.some(([, , event]) => event === null) &&
        `Events beyond the ${flame.most_names} longest are drawn as (other events).`,
      folded > 0 && `${timeText(folded)} in stacks too many or too deep to keep is drawn as (folded).`,
      ...remarks));
  }
  return section("flame", "Flame graph",
    "A frame is as wide as its self time and that of the frames under it. Click one to zoom, or use the arrow keys and Enter.",
    opViewSwitch(firstView, draw), body);
}
