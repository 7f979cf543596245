// A flame graph of self time, with callers on top.
"use strict";

const frameHeight = 25;
const thinnestFrame = 0.002; // of the width; thinner ones are drawn as one until the reader zooms in

// Each row is [parent, op, event, phase, calls, self, folded], and comes after its parent. Returns all frames.
function framesOf(rows, names, showsOps) {
  const frames = [];
  for (const [parentAt, opAt, eventAt, phase, calls, self, folded] of rows) {
    const parent = frames[parentAt];
    const op = showsOps && (names[opAt] ?? "(other ops)");
    const event = names[eventAt] ?? "(other events)";
    const name = parent ? [op, event !== op && event].filter(Boolean).join(" · ") : "all";
    const frame = { parent, op, name, phase, calls, self, folded, total: self + folded, children: [] };
    frame.label = parent?.parent && parent.op === op ? event : name;
    if (folded > 0) frame.children.push({ label: "(folded)", name: "Stacks that were folded", total: folded, children: [] });
    parent?.children.push(frame);
    frames.push(frame);
  }
  for (const frame of frames.slice(1).reverse()) frame.parent.total += frame.total;
  return frames;
}

function flameGraph(root) {
  const graph = el("div", { class: "flame" });
  let boxes = [];
  let levels = 0;

  function addBox(frame, level, left, width) {
    const tip = () => [
      frame.name,
      `${timeText(frame.total)}, ${percentText(frame.total / root.total)} of all`,
      frame.calls > 0 && `self ${timeText(frame.self)} in ${counted(frame.calls, "call")}`,
      frame.calls > 0 && [swatch(phaseColour(frame.phase)), frame.phase],
    ];
    const style = { left: cssPercent(left), width: cssPercent(width), top: `${level * frameHeight}px` };
    if (frame.phase) style.background = phaseColour(frame.phase);
    const label = width > 0.02 && [el("span", { class: "clipped" }, frame.label), el("small", {}, timeText(frame.total))];
    boxes.push(frame.phase
      ? el("button", { style, tip, tabindex: !label && -1, onclick: () => zoom(frame) }, label)
      : el("div", { style, tip }, label));
    levels = Math.max(levels, level + 1);
  }

  function addStack(frame, level, left, whole) {
    addBox(frame, level, left, frame.total / whole);
    const thin = [];
    for (const child of [...frame.children].sort((a, b) => b.total - a.total)) {
      if (child.total / whole < thinnestFrame) {
        thin.push(child.total);
        continue;
      }
      addStack(child, level + 1, left, whole);
      left += child.total / whole;
    }
    const label = counted(thin.length, "thinner frame");
    const total = sum(thin);
    if (total / whole >= thinnestFrame) addBox({ label, name: label, total }, level + 1, left, total / whole);
  }

  function zoom(frame) {
    const callers = [];
    for (let caller = frame.parent; caller; caller = caller.parent) callers.unshift(caller);
    [boxes, levels] = [[], 0];
    callers.forEach((caller, level) => addBox(caller, level, 0, 1));
    addStack(frame, callers.length, 0, frame.total);
    fill(graph, boxes).style.height = `${levels * frameHeight}px`;
    tooltipBox.hidden = true;
  }

  zoom(root);
  return graph;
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
    "A frame is as wide as its self time and that of the frames under it. Click one to zoom.",
    viewSwitch(firstView, draw), body);
}
