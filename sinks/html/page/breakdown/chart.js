// The breakdown as one chart, which opens down to kernel types and source lines.

const partColours = { computing: "var(--compute)", communication: "var(--communication)", free: "var(--tiling)" };
const notableShare = 0.02;
const categoriesAtFirst = 4;
const namesAtFirst = 5;

// `items` are the nodes of stages/overview/breakdown_tree.hpp. `strip` is null without a timeline.
function breakdownNodes(items, strip) {
  const nodes = [];
  for (const item of items) {
    const parent = nodes[item.parent];
    const depth = parent ? parent.depth + 1 : 0;
    const name = item.name || (parent?.key === "host" ? "(outside any call)" : "(no name)");
    nodes.push({ ...item, name, depth, label: parent?.part === "computing" && depth === 3 ? shortType(name) : name,
      hasName: item.name !== "", part: depth === 1 ? item.key : parent?.part, children: [], isStrong: depth === 1, lines: [],
      onChoose: strip && item.example && (() => strip.revealLine(item)) });
    parent?.children.push(nodes.at(-1));
  }
  for (const node of nodes) {
    if (node.depth > 0) node.children.sort((a, b) => b.time - a.time);
    if (!node.children.some(({ hasName }) => hasName)) node.children = [];
  }
  return nodes;
}

// Opens the parts, and also the rows that `finding` claims, if one is given. Its time keeps the full colour.
function markClaims(nodes, finding) {
  const claimOf = (node) => (finding ? node.claims[finding.key] ?? 0 : node.time);
  const [root] = nodes;
  for (const node of nodes) {
    const { depth, children, time, part } = node;
    const [claimed, colour] = [claimOf(node), partColours[part]];
    node.segments = segmentsOf({ claimed: ["", colour], unclaimed: ["", `color-mix(in srgb, ${colour} 25%, transparent)`] },
      { claimed, unclaimed: time - claimed });
    node.lines = [finding && claimed > 0 && `The chosen change is about ${timeText(claimed)} of its ${timeText(time)}.`,
      node.onChoose && "Choose it to see it in the timeline."];
    node.isOpen = depth < 2 || (Boolean(finding) && claimed > 0 && claimed >= claimOf(root) / 5);
    const notable = children.filter((child) => child.time >= notableShare * root.time).length;
    const usual = [children.length, clamp(notable, 1, categoriesAtFirst), namesAtFirst][depth];
    node.most = Math.max(usual, finding ? children.findLastIndex((child) => claimOf(child) > claimOf(root) / 10) + 1 : 0);
  }
}

// Returns the section, showKind(kind) and mark(finding). `onKind(kind)` is called when the reader chooses another column.
function breakdownChart({ columns }, strip, onKind) {
  const trees = columns.map(({ nodes }) => breakdownNodes(nodes.items, strip));
  const body = el("div");
  let [shown, marked] = [0, null];
  function draw(at) {
    shown = at;
    const { title, kind } = columns[shown];
    const [root] = trees[shown];
    const claimed = marked && root.claims[marked.key];
    markClaims(trees[shown], claimed > 0 ? marked : null);
    const subject = kind === null ? "Time in all" : kind === "outside" ? "Time outside whole iterations" : `Mean time ${title}`;
    fill(body, el("h3", {}, `${subject}: ${timeText(root.time)}`), treeList(root),
      marked && el("p", { class: "note claimed" }, claimed > 0 ? `The solid bars are the ${timeText(claimed)} that the chosen change is about.`
        : "The time of the chosen change is not part of this chart."));
  }
  const views = viewSwitch(columns.map(({ title }, i) => [i, title]), 0, draw);
  views.onclick = ({ target }) => target.value && onKind(columns[target.value].kind);
  return {
    section: section("breakdown", data.about_device ? "Where the time goes" : "Where the device's time goes",
      ["Open a row to see its kernel types or source lines.", picksSpans && " The chart covers all kernels, also those that the filter drops."],
      views, body),
    showKind(kind) {
      const at = columns.findIndex((column) => column.kind === kind);
      if (at >= 0 && at !== shown) views.show(at);
    },
    // Goes to a column that has the finding's time, if this one has none.
    mark(finding) {
      marked = finding;
      const hasClaim = ([root]) => root.claims[finding?.key] > 0;
      views.show(hasClaim(trees[shown]) || !trees.some(hasClaim) ? shown : trees.findIndex(hasClaim));
      onKind(columns[shown].kind);
    },
  };
}
