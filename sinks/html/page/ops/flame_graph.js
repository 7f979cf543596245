// Draws frames with callers on top, and zooms.

const frameHeight = 25;
const thinnestFrame = 0.002; // of the width; thinner ones are drawn as one until the reader zooms in
const mostThinFrames = 400; // drawn apart on zooming into them, however thin they still are

// The length of the leading words that `name` shares with one of `others`.
function commonLength(name, others) {
  const shared = largest(others.filter((other) => other !== name).map((other) => {
    let length = 0;
    while (length < name.length && name[length] === other[length]) ++length;
    return length;
  }));
  return /^.*[\s/._:-]/s.exec(name.slice(0, shared))?.[0].length ?? 0;
}

// An op is named where it changes.
function frameLabel(frame) {
  const { parent, op, event } = frame;
  const namesOp = op && parent && !(parent.parent && parent.op === op);
  const lead = !frame.phase || !parent ? frame.name : namesOp ? op : event;
  const neighbours = (parent?.children ?? []).slice(0, 50).map((other) => (namesOp ? other.op : other.event) ?? "");
  const common = commonLength(lead, neighbours);
  return el("span", { class: "label" },
    el("bdi", {}, common > 0 && el("span", { class: "clipped common" }, lead.slice(0, common)),
      el("span", { class: "clipped" }, lead.slice(common))),
    namesOp && event !== op && el("span", { class: "clipped event" }, " · ", el("bdi", {}, event)));
}

// A frame's children as they are drawn: the wide ones, then one that stands for the thin ones.
function drawnChildren(frame, whole, fewestApart) {
  const isWide = (child, i) => i < fewestApart || child.total / whole >= thinnestFrame;
  const thin = frame.children.filter((child, i) => child.total > 0 && !isWide(child, i));
  const pool = { parent: frame, name: counted(thin.length, "thinner frame"), total: sum(thin.map(({ total }) => total)), children: thin };
  return [...frame.children.filter((child, i) => child.total > 0 && isWide(child, i)), ...(thin.length > 1 ? [pool] : thin)];
}

// Returns the buttons that lead back, and the graph. The graph is one stop for Tab.
function flameGraph(root) {
  const graph = el("div", { class: "flame", role: "group", "aria-label": "Frames" });
  const zooms = [root];
  let boxes = []; // [{frame, level, left, width, button}], each level's from left to right
  const goBack = (depth) => { zooms.length = Math.max(1, depth); draw().focus(); };
  const back = el("button", { class: "back", onclick: () => goBack(zooms.length - 1) }, "Back");
  const reset = el("button", { onclick: () => goBack(1) }, "Show all");

  function zoom(frame) {
    if (frame === root) zooms.length = 1;
    else if (frame !== zooms.at(-1)) zooms.push(frame);
    draw().focus();
  }

  function addBox(frame, level, left, width) {
    const tip = () => [
      frame.phase && frame.parent && frame.op && frame.op !== frame.event
        ? [nameText(frame.op), " · ", nameText(frame.event)] : nameText(frame.name),
      `${timeText(frame.total)}, ${percentText(frame.total / root.total)} of ${shareBase}`,
      frame.calls > 0 && `self ${timeText(frame.self)} in ${counted(frame.calls, "call")}`,
      frame.calls > 0 && [swatch(phaseColour(frame.phase)), frame.phase],
    ];
    const style = { left: cssPercent(left), width: cssPercent(width), top: `${level * frameHeight}px` };
    if (frame.phase) style.background = phaseColour(frame.phase);
    const zoomsIn = frame.phase || frame.children.length > 0;
    const button = el("button",
      { class: !frame.phase && (zoomsIn ? "pooled" : "pooled inert"), style, tip, tabindex: -1,
        "aria-label": width <= 0.02 && frame.name, onclick: () => zoomsIn && zoom(frame) },
      width > 0.02 && [frameLabel(frame), el("small", {}, timeText(frame.total))]);
    boxes.push({ frame, level, left, width, button });
  }

  function addStack(frame, level, left, whole) {
    addBox(frame, level, left, frame.total / whole);
    for (const child of drawnChildren(frame, whole, frame.phase ? 0 : mostThinFrames)) {
      if (child.phase) addStack(child, level + 1, left, whole);
      else addBox(child, level + 1, left, child.total / whole);
      left += child.total / whole;
    }
  }

  // Returns the button of the frame that is zoomed into.
  function draw() {
    const frame = zooms.at(-1);
    const callers = [];
    for (let caller = frame.parent; caller; caller = caller.parent) callers.unshift(caller);
    boxes = [];
    callers.forEach((caller, level) => addBox(caller, level, 0, 1));
    addStack(frame, callers.length, 0, frame.total);
    fill(graph, boxes.map(({ button }) => button));
    graph.style.height = `${(largest(boxes.map(({ level }) => level)) + 1) * frameHeight}px`;
    back.disabled = reset.disabled = zooms.length === 1;
    return setAttributes(boxes[callers.length].button, { tabindex: 0 });
  }

  // `next(at)` gives the box to go to from boxes[at], if there is one.
  const move = (next) => () => {
    const at = boxes.findIndex(({ button }) => button === document.activeElement);
    const target = next(at, boxes[at].level);
    if (!target) return;
    for (const { button } of boxes) button.tabIndex = button === target.button ? 0 : -1;
    target.button.focus();
  };
  onKeys(graph, {
    ArrowLeft: move((at, level) => boxes.findLast((box, i) => i < at && box.level === level)),
    ArrowRight: move((at, level) => boxes.find((box, i) => i > at && box.level === level)),
    ArrowUp: move((at, level) => boxes.findLast((box, i) => i < at && box.level < level)),
    ArrowDown: move((at, level) => boxes[at + 1]?.level > level && boxes[at + 1]),
    Backspace: () => goBack(zooms.length - 1),
  });

  draw();
  return [el("div", { class: "controls" }, back, reset), graph];
}
