// The strip's lanes, from the data of sinks/html/html_strip.cpp. A lane has levels, and a level has spans that
// do not overlap, in order. A span is {start, end, name, event, detail, group, colour}, or {start, end, gap}.

// Each span goes to the first free level beneath all the spans that contain it. The longest are placed first: a step's
// mark begins inside the calls that make it, and would otherwise lie under them and all their successors.
function levelsOf(numbers, kinds, nests) {
  const spans = [];
  for (let i = 0, start = 0; i < numbers.length; i += 3) {
    start += numbers[i];
    spans.push({ start: start / 1e3, end: (start + numbers[i + 1]) / 1e3, length: numbers[i + 1], ...kinds[numbers[i + 2]] });
  }
  const levels = [];
  for (const span of nests ? spans.sort((a, b) => b.length - a.length) : spans) {
    const next = (level) => level[firstEndingAfter(level, span.start)];
    let depth = nests ? levels.findLastIndex((level) => next(level)?.start <= span.start && next(level).end >= span.end) + 1 : 0;
    while (levels[depth] && next(levels[depth])?.start < span.end) ++depth;
    (levels[depth] ??= []).splice(firstEndingAfter(levels[depth], span.start), 0, span);
  }
  return levels;
}

function gapLanes(gaps) {
  return [...new Set(gaps.map(({ device }) => device))].sort((a, b) => a - b).map((device) => ({
    title: `${deviceTitle(device)} idle`,
    levels: [gaps.filter((gap) => gap.device === device).map((gap) => ({ start: gap.start, end: gap.end, gap })).sort((a, b) => a.start - b.start)],
  }));
}

// Most of the host's spans have no phase, so their colour tells the layer that they come from.
const hostLayers = new Map([
  ["cpu_op", ["PyTorch op", "var(--memory)"]], ["enqueue", ["queue", "var(--tiling)"]], ["dequeue", ["queue", "var(--tiling)"]],
  ["CANN", ["CANN call", "var(--launch)"]], ["runtime", ["runtime call", "var(--launch)"]],
]);

const spanKinds = ({ kinds, names }) =>
  kinds.map(([op, event, phase, detail]) => {
    const [group, colour] = (phase === "other" && hostLayers.get(names[event])) || [phase, phaseColour(phase)];
    return { name: names[op] || names[event], event: names[event], detail: names[detail], group, colour };
  });

// The host's threads, the gaps, then the device's streams.
function stripLanes(strip, gaps) {
  const kinds = spanKinds(strip);
  const lanes = strip.lanes.map(({ spans, ...lane }) => ({ ...lane, kept: spans.length / 3, levels: levelsOf(spans, kinds, !lane.on_device) }));
  return [...lanes.filter(({ on_device }) => !on_device), ...gapLanes(gaps), ...lanes.filter(({ on_device }) => on_device)];
}

// The place in a level of the first span that ends after `time`.
function firstEndingAfter(spans, time) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

const distanceTo = (span, time) => Math.max(0, span.start - time, time - span.end);

function nearestSpan(spans, time) {
  const next = firstEndingAfter(spans, time);
  return spans.slice(Math.max(0, next - 1), next + 1).reduce((a, b) => (distanceTo(b, time) <= distanceTo(a, time) ? b : a));
}

// No span in the view that is longer than this was left out of the page. Null if none was.
// The view may reach beyond the strip's own time, to a launch that a filter dropped.
function longestLeftOut({ losses, from_us, to_us }, view) {
  const [from, to] = [view.from, view.to].map((time) => clamp(time, from_us, to_us));
  const limits = losses.filter(([start, end]) => start <= from + 1e-4 && to - 1e-4 <= end).map(([, , longest]) => longest);
  return limits.length === 0 || limits.includes(null) ? null : Math.min(...limits);
}
