// The timeline: host threads over device streams, to zoom into and to choose gaps from.

const shortestView = 0.01;

function stripRemarks(source, lanes, gaps) {
  const [kept, count] = ["kept", "count"].map((key) => sum(lanes.map((lane) => lane[key] ?? 0)));
  return foldNote(
    kept < count && `The page holds ${countText(kept)} of ${counted(count, "span")}: the longest of all, of the median and the slowest ` +
      "iteration, and around the longest gaps. Grey columns show the time in all kernels and collectives.",
    source.other_tracks > 0 && `It leaves out ${counted(source.other_tracks, "less busy track")} with ${counted(source.other_spans, "span")}.`,
    gaps.length > 0 && `The ${counted(gaps.length, "longest gap")} can be chosen.`);
}

const stripLegends = (source, gaps) => [
  legend([...new Map(spanKinds(source).map(({ group, colour }) => [group, colour]))].sort().map(([group, colour]) => [colour, group])),
  gaps.length > 0 && legend(Object.entries(causeKinds).filter(([cause]) => gaps.some((gap) => gap.causes_us[cause] > 0))
    .map(([, [name, colour]]) => [colour, `idle: ${name}`])),
];

// What the view is, and the flags that give a page or a trace of it alone.
function viewText(view, source) {
  const at = (time) => instantText(time, (view.to - view.from) / 100);
  const range = `${at(view.from)} to ${at(view.to)}.`;
  const longest = longestLeftOut(source, view);
  if (longest === null) return range;
  const flags = `${view.from > 0 ? `--from ${Math.floor(view.from)}us ` : ""}--to ${Math.max(1, Math.ceil(view.to))}us`;
  const advice = view.to - view.from < (source.to_us - source.from_us) / 2 ? `; for more, run with ${flags}` : "";
  return `${range} Spans of ${timeText(longest)} or less may be missing here${advice}.`;
}

// `gaps` come the longest first. Returns the section, and ways to lead the reader to a place in it.
function timelineStrip(source, gaps) {
  const lanes = stripLanes(source, gaps).map((lane) => laneCanvas(lane, source));
  // A filter's window may leave out the launch that ends one of its gaps.
  const moments = [source.from_us, source.to_us, ...gaps.flatMap(({ start, end, launch }) => [start, end, launch ?? end])];
  const whole = { from: Math.min(...moments), to: Math.max(...moments, source.from_us + shortestView) };
  const times = el("div", { class: "strip-axis" });
  const overlay = svg("svg", { class: "overlay", "aria-hidden": "true" });
  const area = el("div", { class: "lanes strip", tabindex: 0, role: "application", "aria-label": "Timeline: arrow keys, Enter, plus and minus" },
    el("span"), times, lanes.map(({ title, canvas }) => [el("div", { class: "lane-name" }, nameText(title)), canvas]), overlay);
  const status = el("p", { class: "note view" });
  let marked = null; // a gap, or another {start, end}

  const launchLane = ({ thread }) => lanes.find((lane) => lane.on_device === false && lane.thread === thread);
  const card = stripCard(gaps, (gap) => launchLane(gap)?.title ?? `thread ${gap.thread}`, zoomToGap,
    ({ start, end }) => strip.frame(start, end));

  // A band over what is chosen, and for a gap a line from the launch to its end.
  function marks() {
    const [left, right] = [marked.start, marked.end].map(strip.xOf);
    const host = marked.launch != null && launchLane(marked);
    const free = lanes.find(({ levels }) => levels[0]?.[0].gap?.device === marked.device);
    const isSeen = (time) => time >= strip.view.from && time <= strip.view.to;
    const top = lanes[0].canvas.offsetTop;
    return [
      svg("rect", { class: "band", x: left, y: top, width: Math.max(1, right - left), height: area.clientHeight - top }),
      host && isSeen(marked.launch) && isSeen(marked.end) && svg("path", { class: "launch",
        d: `M${strip.xOf(marked.launch)} ${host.canvas.offsetTop}v${host.canvas.clientHeight}L${right} ${free.topOf(0)}v${stripRowHeight}` }),
    ];
  }

  function draw() {
    for (const lane of lanes) lane.paint(strip.view);
    fill(times, timeAxis(strip.view.from, strip.view.to));
    fill(status, viewText(strip.view, source));
    fill(overlay, marked && marks());
  }

  function setView(from, length) {
    const start = clamp(from, whole.from, whole.to - length);
    strip.view = { from: start, to: start + length };
    hideTip();
    draw();
  }
  const allowedLength = (length) => clamp(length, shortestView, whole.to - whole.from);

  const strip = {
    view: whole,
    xOf(time) {
      const { offsetLeft, clientWidth } = lanes[0].canvas;
      return offsetLeft + clientWidth * clamp((time - strip.view.from) / (strip.view.to - strip.view.from), 0, 1);
    },
    // By a share of the view.
    pan(share) {
      const length = strip.view.to - strip.view.from;
      setView(strip.view.from + share * length, length);
    },
    // Around a place from 0 to 1 of the view.
    zoom(factor, around = 0.5) {
      const before = strip.view.to - strip.view.from;
      const length = allowedLength(before * factor);
      setView(strip.view.from + around * (before - length), length);
    },
    // With room on both sides, as a share of the stretch.
    frame(from, to, margin = 0.25) {
      const length = allowedLength((to - from) * (1 + 2 * margin));
      setView((from + to - length) / 2, length);
    },
    // `options` are those of the card's showGap().
    chooseGap(gap, options) {
      marked = gap;
      card.showGap(gap, options);
      moveKeyboardTo?.(gap);
      fill(overlay, marks());
    },
  };

  function zoomToGap(gap, options) {
    strip.chooseGap(gap, options);
    const launch = gap.launch ?? gap.end;
    strip.frame(Math.min(gap.start, launch), Math.max(gap.end, launch));
  }
  const button = (title, onclick) => el("button", { onclick }, title);
  const showAll = button("Show all", () => strip.frame(whole.from, whole.to));
  const timeline = section("timeline", "Timeline",
    "Drag to move, Ctrl and the wheel to zoom, and double-click to fit a span. Choose a gap to see why the device was idle. " +
      "Time 0 is where --from and --to count from.",
    el("div", { class: "strip-and-card" },
      el("div", {},
        el("div", { class: "controls" }, button("Zoom in", () => strip.zoom(0.5)), button("Zoom out", () => strip.zoom(2)),
          button("Earlier", () => strip.pan(-0.5)), button("Later", () => strip.pan(0.5)), showAll),
        area, status, stripLegends(source, gaps)),
      card.element),
    stripRemarks(source, lanes, gaps));

  for (const lane of lanes) useMouseIn(lane, strip);
  const moveKeyboardTo = useKeyboardIn(area, lanes, strip);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

  function bringIntoView() {
    timeline.scrollIntoView();
    showAll.focus({ preventScroll: true });
  }
  // A stretch with its own facts in the card. If it is much the same as a gap of `device`, the card tells of that gap too.
  function choose({ start, end, device, facts: reason, margin = 0.1 }) {
    const isSame = (gap) => Math.min(end, gap.end) - Math.max(start, gap.start) > Math.max(end - start, gap.end - gap.start) / 2;
    const gap = gaps.find((one) => one.device === device && isSame(one));
    if (gap) return zoomToGap(gap, { reason });
    marked = { start, end };
    card.showFacts(reason);
    strip.frame(start, end, margin);
  }
  return {
    section: timeline,
    // Once the section is on the page, and has a width.
    start() {
      draw();
      // All of a long capture is only a blur.
      if (gaps.length > 0) (lanes.some(({ kept, count }) => kept < count) ? zoomToGap : strip.chooseGap)(gaps[0]);
      new ResizeObserver(draw).observe(times);
    },
    bringIntoView,
    // A step or an iteration, with its longest gap in the card. Null stands for the whole capture.
    choosePeriod(period) {
      const [longest] = period ? gapsIn(period, gaps) : gaps;
      marked = null;
      if (longest) strip.chooseGap(longest, { within: period });
      else card.showFacts([["Chosen", el("strong", {}, period?.name ?? "all of the capture")], ["Gaps", "None of the longest gaps is in it."]]);
      strip.frame(period?.start ?? whole.from, period?.end ?? whole.to, 0);
    },
    choose,
    reveal(stretch) {
      choose(stretch);
      bringIntoView();
    },
    // A source line or a call leads to the longest gap that it mostly caused, or else to a shorter example.
    revealLine({ name, example }) {
      const gap = gaps.find(({ source, call }) => (source || call) === name);
      if (gap) zoomToGap(gap, { within: null });
      else choose({ ...example, margin: 1, facts: [["Idle at", el("strong", {}, nameText(name))], ["Example", stretchText(example.start, example.end)]] });
      bringIntoView();
    },
  };
}
