// Device time as a tree of modules, whose leaves are ops.
"use strict";

const passKinds = {
  forward: ["forward", "var(--compute)"],
  backward: ["backward", "var(--copy)"],
  optimizer: ["optimizer", "var(--memory)"],
  "": ["no known launch", "var(--other)"],
};
const outsideOps = "(outside any op)";
const childrenAtFirst = 4;
const treeRowsAtFirst = 18;

// Each row is [name, parent, is an op, tasks, time by pass], and the longest come first.
function moduleNodes(rows) {
  const nodes = [];
  for (const [name, parentAt, isOp, tasks, times] of rows) {
    const parent = nodes[parentAt];
    const segments = segmentsOf(passKinds, times);
    const node = { name: name || (Object.keys(times).join() === "" ? "(no known launch)" : outsideOps), parent, isOp, tasks, segments, time: timeOfSegments(segments), children: [],
      depth: parent ? parent.depth + 1 : -1, isOpen: !parent, most: childrenAtFirst };
    parent?.children.push(node);
    nodes.push(node);
  }
  return nodes;
}

// The open nodes' children in order. Where some are not shown, one row with `restOf` stands for them.
function treeRows(node) {
  if (!node.isOpen) return [];
  const shown = node.children.slice(0, node.children.length === node.most + 1 ? undefined : node.most);
  const rest = node.time - sum(shown.map(({ time }) => time));
  return [...shown.flatMap((child) => [child, ...treeRows(child)]), ...(rest > 5e-4 ? [{ restOf: node, depth: node.depth + 1, time: rest }] : [])];
}

function modulesSection({ items }) {
  if (!items.some(([name]) => name !== "")) return null;
  const [root, ...nodes] = moduleNodes(items);
  const hasModules = nodes.some(({ isOp }) => !isOp);
  if (!hasModules) root.most = treeRowsAtFirst / 2;
  for (const node of nodes.filter(({ children, time }) => children.length > 0 && time >= root.time / 10)) {
    node.most = clamp(node.children.filter(({ time }) => time >= root.time / 100).length, 1, childrenAtFirst);
    node.isOpen = true;
    node.isOpen = treeRows(root).length <= treeRowsAtFirst;
    if (!node.isOpen) break;
  }
  const list = el("div", { class: "bars tree" });

  // Drawing replaces the button that had the focus, so the row in its place takes it.
  const change = (at, act) => () => {
    act();
    draw();
    list.children[at].firstChild.focus();
  };
  function row(node, at) {
    const { restOf, name, isOp, isOpen, children, segments, tasks, time, depth } = node;
    const style = { paddingLeft: `${Math.min(depth, 12) * 12 + 14}px` };
    const figures = [el("span", { class: "number" }, timeText(time)), el("span", { class: "number note" }, percentText(fraction(time, root.time)))];
    if (restOf) {
      const hasMore = restOf.children.length > restOf.most + 1;
      const onclick = hasMore ? change(at, () => (restOf.most *= 4)) : null;
      return el("div", { class: hasMore ? "bar-row picks" : "bar-row", onclick },
        el(hasMore ? "button" : "span", { class: "note", style }, hasMore ? "others: show more" : "others, too small for this page"), figures, el("div"));
    }
    const opens = children.length > 0;
    return el("div", { class: opens ? "bar-row picks" : "bar-row", onclick: opens ? change(at, () => (node.isOpen = !isOpen)) : null,
      tip: () => [nameText(name), `${timeText(time)} in ${counted(tasks, "kernel")}`, ...segmentLines(segments)] },
    el(opens ? "button" : "span", { class: !isOp && "module", style, tabindex: 0, "aria-expanded": opens && String(isOpen) }, nameText(name)),
    figures, el("div", {}, stackedBar(segments, root.children[0].time)));
  }
  const draw = () => fill(list, treeRows(root).map(row));

  draw();
  return section("modules", hasModules ? "Device time by module" : "Device time by PyTorch op",
    `The ${timeText(root.time)} of kernels that compute, by what issued them. ` +
      (hasModules ? "Choose a module to open or close it." : "Profile with with_stack=True to see modules."),
    list, segmentsLegend(root.segments),
    foldNote(root.children[0].name === outsideOps && "Kernels that a graph replays, or that are launched directly, as Triton's are, have no op."));
}
