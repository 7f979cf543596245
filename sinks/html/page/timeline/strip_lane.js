// Paints one lane of the strip for a view, {from, to}, and finds the span at a point of it.

const stripRowHeight = 18;
const mostThreadRows = 9;
const mostStreamRows = 2;

function laneCanvas(lane, { from_us, slice_us }) {
  const rows = clamp(lane.levels.length, 1, lane.on_device ? mostStreamRows : mostThreadRows);
  const canvas = el("canvas", { style: { height: `${rows * stripRowHeight}px` } });
  const pen = canvas.getContext("2d");
  let view = null;
  let skipped = 0;

  // In a deep stack the outer levels that fill most of the view share the first row, and the inner ones the last.
  const rowOf = (level) => clamp(level - skipped, 0, rows - 1);
  function levelsToSkip() {
    const first = lane.levels.map((spans) => spans[firstEndingAfter(spans, view.from)]);
    const depth = first.findLastIndex((span) => span?.start < view.to) + 1;
    const fills = (spans) => {
      const { start, end } = nearestSpan(spans, (view.from + view.to) / 2);
      return Math.min(end, view.to) - Math.max(start, view.from) > 0.7 * (view.to - view.from);
    };
    const filling = lane.levels.findIndex((spans) => !fills(spans));
    return Math.max(0, Math.min(depth - rows, filling < 0 ? depth : filling - 1));
  }

  function paint(newView) {
    view = newView;
    skipped = levelsToSkip();
    const { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.direction = "ltr";
    const style = getComputedStyle(canvas);
    const colours = new Map();
    function use(colour) {
      if (!colours.has(colour)) colours.set(colour, style.getPropertyValue(/--\w+/.exec(colour)[0]));
      pen.fillStyle = colours.get(colour);
    }
    const xOf = (time) => clamp(((time - view.from) / (view.to - view.from)) * width, -1, width + 1);

    function paintCoverage() {
      use("var(--coverage)");
      lane.coverage.forEach((share, i) => {
        const [left, right] = [i, i + 1].map((edge) => Math.round(xOf(from_us + edge * slice_us)));
        pen.fillRect(left, height, right - left, (-height * share) / 1000);
      });
    }
    // For each row and pixel, the span that is seen there. Levels that share a row cover each other.
    const seen = Array.from({ length: rows }, () => new Array(Math.ceil(width)));
    function paintSpan(span, row) {
      const { start, end, colour, gap } = span;
      const top = row * stripRowHeight;
      let time = start;
      for (const segment of gap ? segmentsOf(causeKinds, gap.causes_us) : [{ colour, time: end - start }]) {
        use(segment.colour);
        pen.fillRect(xOf(time), top, Math.max(1, xOf(time + segment.time) - xOf(time)), stripRowHeight - 1);
        time += segment.time;
      }
      const [left, right] = [xOf(start), xOf(end)];
      use("var(--card)");
      if (right - left > 3) pen.fillRect(left, top, 0.5, stripRowHeight - 1);
      seen[row].fill(span, Math.max(0, Math.floor(left)), Math.ceil(Math.max(left + 1, right)));
    }
    // Each span is named once, where the most of it is seen.
    function paintLabels(pixels, row) {
      const widest = new Map();
      for (let left = 0, right = 1; left < pixels.length; left = right++) {
        while (right < pixels.length && pixels[right] === pixels[left]) ++right;
        if (pixels[left] && right - left >= (widest.get(pixels[left])?.room ?? 40)) widest.set(pixels[left], { left, room: right - left });
      }
      pen.fillStyle = "#10151d";
      for (const [{ name, gap }, { left, room }] of widest)
        pen.fillText(fitted(printable(gap ? gap.source || gap.call : name), room - 8), left + 4, row * stripRowHeight + 13, room - 6);
    }
    // Names tend to differ at either end.
    function fitted(text, room) {
      const share = room / pen.measureText(text).width;
      if (share >= 1) return text;
      const characters = [...text];
      const kept = Math.max(0, Math.floor(characters.length * share * 0.95) - 2);
      return `${characters.slice(0, kept >> 1).join("")}…${characters.slice(characters.length - kept + (kept >> 1)).join("")}`;
    }

    // A slice's average would mislead in a view of only a few slices.
    if (lane.on_device && lane.kept < lane.count && view.to - view.from > 20 * slice_us) paintCoverage();
    lane.levels.forEach((spans, level) => {
      let paintedUntil = -Infinity;
      for (let i = firstEndingAfter(spans, view.from); spans[i]?.start < view.to; ++i) {
        if (xOf(spans[i].end) < paintedUntil) continue;
        paintSpan(spans[i], rowOf(level));
        paintedUntil = Math.max(xOf(spans[i].start) + 1, xOf(spans[i].end));
      }
    });
    seen.forEach(paintLabels);
  }

  // Gives {level, span}, or null. A thin span can be hit from a few pixels away.
  function spanUnder({ clientX, clientY }) {
    const box = canvas.getBoundingClientRect();
    const pixel = (view.to - view.from) / box.width;
    const time = view.from + (clientX - box.left) * pixel;
    const row = Math.floor((clientY - box.top) / stripRowHeight);
    const near = lane.levels.map((spans, level) => ({ level, span: nearestSpan(spans, time) }))
      .filter(({ level }) => rowOf(level) === row);
    const within = (reach) => near.findLast(({ span }) => distanceTo(span, time) <= reach);
    return within(0) ?? within(4 * pixel) ?? null;
  }

  return { ...lane, canvas, paint, spanUnder, topOf: (level) => canvas.offsetTop + rowOf(level) * stripRowHeight };
}
