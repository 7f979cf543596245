// The mouse and the keyboard in the strip. `strip` has the view and the actions of strip.js.

function spanLines(lane, { start, end, name, event, detail, group, colour, gap }) {
  const when = stretchText(start, end);
  return gap
    ? [lane.title, when, ...segmentLines(segmentsOf(causeKinds, gap.causes_us)), gap.source && nameText(gap.source)]
    : [nameText(name), when, [swatch(colour), event !== name && event ? nameText(event) : group],
      detail && nameText(detail), nameText(lane.title)];
}

function useMouseIn(lane, strip) {
  const { canvas } = lane;
  let drag = null;
  const placeOf = ({ clientX }) => (clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth;
  setAttributes(canvas, {
    onpointerdown(event) {
      drag = { x: event.clientX, hasMoved: false };
      canvas.setPointerCapture(event.pointerId);
    },
    onpointermove(event) {
      if (drag && (drag.hasMoved ||= Math.abs(event.clientX - drag.x) > 3)) {
        strip.pan((drag.x - event.clientX) / canvas.clientWidth);
        drag.x = event.clientX;
      } else {
        const hit = lane.spanUnder(event);
        showTip(canvas, hit && spanLines(lane, hit.span), event.clientX, event.clientY);
      }
    },
    onpointerup(event) {
      const gap = drag && !drag.hasMoved && lane.spanUnder(event)?.span.gap;
      drag = null;
      if (gap) strip.chooseGap(gap);
    },
    onpointercancel: () => (drag = null),
    onpointerleave: hideTip,
    ondblclick(event) {
      const hit = lane.spanUnder(event);
      if (hit) strip.frame(hit.span.start, hit.span.end);
    },
  });
  // The plain wheel stays the page's. A touchpad's pinch comes as a wheel with Ctrl.
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    strip.zoom(1.01 ** clamp(event.deltaY, -40, 40), placeOf(event));
  }, { passive: false });
}

// The arrow keys move a mark from span to span. Returns a function that makes them start from a gap.
function useKeyboardIn(area, lanes, strip) {
  const rows = lanes.flatMap((lane) => lane.levels.map((spans, level) => ({ lane, level, spans })));
  if (rows.length === 0) return null;
  const mark = el("div", { class: "span-mark" });
  const spoken = el("div", { class: "spoken", "aria-live": "polite" });
  area.append(mark, spoken);
  let rowAt = Math.max(0, rows.findIndex(({ spans }) => spans[0].gap));
  let span = null;
  let home = null; // the span that moves up and down stay at, as a text cursor keeps its column

  const middleOf = ({ from, to }) => (from + to) / 2;
  const isInView = ({ start, end }) => end >= strip.view.from && start <= strip.view.to;
  const anchor = () => (home && isInView(home)
    ? middleOf({ from: Math.max(home.start, strip.view.from), to: Math.min(home.end, strip.view.to) }) : middleOf(strip.view));

  function moveTo(target = span) {
    span = target;
    const { lane, level } = rows[rowAt];
    if (!isInView(span)) strip.pan(((span.start + span.end) / 2 - middleOf(strip.view)) / (strip.view.to - strip.view.from));
    const [left, right] = [span.start, span.end].map((time) => strip.xOf(time));
    Object.assign(mark.style, { left: `${left}px`, width: `${right - left}px`, top: `${lane.topOf(level)}px` });
    mark.scrollIntoView({ block: "nearest" });
    const lines = spanLines(lane, span);
    fill(spoken, lines.filter(Boolean).map((line) => el("p", {}, line)));
    holdTip(() => showTipBelow(mark, lines, 0.5));
  }
  const settleOn = (target = span) => moveTo((home = target));
  const along = (step) => () => settleOn(rows[rowAt].spans[rows[rowAt].spans.indexOf(span) + step]);
  // To the next row that has a span at the same time, or else any span in the view.
  const across = (step) => () => {
    const next = rows.map(({ spans }, at) => ({ at, nearest: nearestSpan(spans, anchor()) })).filter(({ at }) => (at - rowAt) * step > 0);
    if (step < 0) next.reverse();
    const meets = ({ start, end }) => start <= home.end + 1e-4 && end >= home.start - 1e-4;
    const target = next.find(({ nearest }) => meets(nearest)) ?? next.find(({ nearest }) => isInView(nearest));
    if (!target) return;
    rowAt = target.at;
    moveTo(target.nearest);
  };
  const zoom = (factor) => () => {
    strip.zoom(factor, (anchor() - strip.view.from) / (strip.view.to - strip.view.from));
    moveTo();
  };
  function choose() {
    if (span.gap) strip.chooseGap(span.gap);
    strip.frame(span.start, span.end);
    settleOn();
  }
  const enter = () => (span && isInView(span) ? moveTo() : settleOn(nearestSpan(rows[rowAt].spans, middleOf(strip.view))));
  const actions = { ArrowLeft: along(-1), ArrowRight: along(1), ArrowUp: across(-1), ArrowDown: across(1),
    "+": zoom(0.5), "=": zoom(0.5), "-": zoom(2), Enter: choose };
  area.addEventListener("focus", () => area.matches(":focus-visible") && enter());
  // After a click there is no mark yet, and the mouse may have moved the view away from it.
  area.addEventListener("keydown", ({ key }) => Object.hasOwn(actions, key) && !(span && isInView(span)) && enter());
  onKeys(area, actions);
  return (gap) => {
    rowAt = rows.findIndex(({ spans }) => spans[0].gap?.device === gap.device);
    span = home = rows[rowAt].spans.find((one) => one.gap === gap);
  };
}
