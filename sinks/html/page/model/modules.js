// Device time as a tree of modules, whose leaves are ops.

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
    const time = timeOfSegments(segments);
    const node = { name: name || (Object.keys(times).join() === "" ? "(no known launch)" : outsideOps), isOp, isStrong: !isOp, segments, time,
      lines: [`${timeText(time)} in ${counted(tasks, "kernel")}`, ...segmentLines(segments)], children: [], isOpen: !parent, most: childrenAtFirst };
    parent?.children.push(node);
    nodes.push(node);
  }
  return nodes;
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
  return section("modules", hasModules ? "Device time by module" : "Device time by PyTorch op",
    `The ${timeText(root.time)} of kernels that compute, by what issued them. ` +
      (hasModules ? "Choose a module to open or close it." : "Profile with with_stack=True to see modules."),
    treeList(root), segmentsLegend(root.segments),
    foldNote(root.children[0].name === outsideOps && "Kernels that a graph replays, or that are launched directly, as Triton's are, have no op."));
}
