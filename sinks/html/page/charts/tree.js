// Times as a tree of bars, whose rows open and close.

// The rows that are shown, in order. One row with `restOf` stands for the children that are not shown.
function treeRows(node, depth = 0) {
  if (!node.isOpen || node.children.length === 0) return [];
  const shown = node.children.slice(0, node.children.length === node.most + 1 ? undefined : node.most);
  const rest = node.time - sum(shown.map(({ time }) => time));
  const rounding = 1e-3 * (shown.length + 0.5);
  return [...shown.flatMap((child) => [{ node: child, depth }, ...treeRows(child, depth + 1)]),
    ...(rest > rounding ? [{ restOf: node, depth, time: rest }] : [])];
}

// A node is {name, label?, time, segments, lines, children, isOpen, most, isStrong?, onChoose?}. It shows its first `most` children,
// and `lines` go into its tooltip. The element's method draw() shows changes to the nodes.
function treeList(root) {
  const list = el("div", { class: "bars tree" });
  const full = largest(root.children.map(({ time }) => time));
  const draw = () => fill(list, treeRows(root).map(row));

  // Drawing replaces the button that had the focus, so the row in its place takes it.
  const change = (at, act) => () => {
    act();
    draw();
    list.children[at].firstChild.focus();
  };
  function row({ node, restOf, depth, time = node.time }, at) {
    const style = { paddingLeft: `${Math.min(depth, 12) * 12 + 14}px` };
    const figures = [el("span", { class: "number" }, timeText(time)), el("span", { class: "number note" }, percentText(fraction(time, root.time)))];
    if (restOf) {
      const hasMore = restOf.children.length > restOf.most + 1;
      return el("div", { class: hasMore ? "bar-row picks" : "bar-row", onclick: hasMore ? change(at, () => (restOf.most *= 4)) : null },
        el(hasMore ? "button" : "span", { class: "note", style }, hasMore ? "others: show more" : "others, too small for this page"), figures, el("div"));
    }
    const opens = node.children.length > 0;
    const onclick = opens ? change(at, () => (node.isOpen = !node.isOpen)) : node.onChoose;
    return el("div", { class: onclick ? "bar-row picks" : "bar-row", onclick, tip: () => [nameText(node.name), ...node.lines] },
      el(onclick ? "button" : "span", { class: node.isStrong ? "strong" : node.onChoose && "leads", style, tabindex: 0,
        "aria-expanded": opens && String(node.isOpen) }, nameText(node.label ?? node.name)),
      figures, el("div", {}, stackedBar(node.segments, full)));
  }
  return Object.assign(draw(), { draw });
}
