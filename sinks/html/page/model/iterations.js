// Iterations kind by kind: what the median one is made of, and each one's time.
"use strict";

const basisTexts = {
  option: "They begin where --iteration-at says.",
  marks: "They are the profiler's steps.",
  ranges: "They were found from the host's ranges.",
  repetition: "They were found from the kernels' order.",
};

function iterationOf([number, tokens, start, end, computing, communication, free], noun, device) {
  return { device, number, name: `${noun} ${number}`, start, end, communication, free, time: end - start,
    remark: tokens > 0 && counted(tokens, "token"), segments: segmentsOf(stepKinds, { computing, communication, free }) };
}

// The kernels by family, then the time in which none computed.
function medianRows({ communication, free }, families) {
  const computing = familySegments({ ...families, communication: 0 });
  return [...computing, ...segmentsOf(stepKinds, { communication, free })].sort((a, b) => b.time - a.time)
    .map((segment) => ({ name: segment.key === "free" ? "device free" : segment.name, segments: [segment] }));
}

const kindNoun = ({ kind }, basis) => (kind === "mixed" ? "mixed batch" : kind || (basis === "marks" ? "step" : "iteration"));
const kindTitle = (kind, basis) => counted(kind.count, kindNoun(kind, basis)).replace(/batchs$/, "batches");

function kindView(kind, { basis, device }, strip) {
  const noun = kindNoun(kind, basis);
  const [median, ...all] = [kind.median, ...kind.rows].map((row) => iterationOf(row, noun, device));
  const rows = medianRows(median, kind.families_us);
  const whole = sum(rows.map(({ segments }) => timeOfSegments(segments)));
  const slow = outlier(all.map(({ time }) => time), median.time);
  const reveal = strip && ((iteration) => {
    strip.choosePeriod(iteration);
    strip.bringIntoView();
  });
  // The card of steps has these columns already.
  const hasColumns = kind.count > 1 && (basis !== "marks" || kind.kind !== "");
  const size = [kind.passes > 1 && `${kind.passes} passes`, median.remark].filter(Boolean).join(" of ");
  return [
    el("h3", {}, `The ${kind.count > 1 ? "median " : ""}${noun}${size ? `, of ${size},` : ""} takes ${timeText(median.time)} `,
      reveal && el("button", { class: "link", onclick: () => reveal(median) }, "Show it in the timeline")),
    barList({ rows, whole, screenful: rows.length }),
    foldNote(whole > 1.01 * median.time && `Kernels that run at once each count in full, so these add up to ${timeText(whole)}.`),
    hasColumns && [
      el("h3", {}, `Each ${noun}`),
      slow && slowestNote(all[slow.at], slow, reveal),
      stepColumns(all, { noun, start: slow?.at, onChoose: reveal }),
      legend(Object.values(stepKinds).map(([name, colour]) => [colour, name])),
      foldNote(kind.stride > 1 && `Each that is drawn is the slowest of ${countText(kind.stride)} in a row.`)],
  ];
}

// `strip` is null without a timeline.
function iterationsSection(structure, devices, strip) {
  const { basis, kinds, partial, device } = structure;
  if (kinds.length === 0) return null;
  const body = el("div");
  const views = kinds.map((kind, i) => [i, kindTitle(kind, basis)]);
  return section("iterations", kinds.length > 1 ? "Iterations by kind" : views[0][1],
    [basisTexts[basis], partial > 0 && ` ${countText(partial)} more that the capture cuts ${partial > 1 ? "are" : "is"} left out.`,
      devices > 1 && ` These are of ${deviceTitle(device)}.`],
    viewSwitch(views, 0, (i) => fill(body, kindView(kinds[i], structure, strip))), body);
}
