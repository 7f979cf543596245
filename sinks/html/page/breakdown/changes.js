// What to change, the other findings, and the stalls. Each leads to its evidence.

const changesAtFirst = 5;

// A flag such as --overlap-grad-reduce does not break at its hyphens.
const withWholeFlags = (text) => text.split(/((?<!\S)--[\w-]{1,30})/).map((piece, i) => (i % 2 ? el("span", { class: "flag" }, piece) : piece));

const timelineLink = (onclick) => el("button", { class: "link", onclick }, "Show it in the timeline");

// Returns the sections of the changes and of the notes. `mark(finding)` shows a finding's time in the chart, and mark(null) ends that.
function findingSections(findings, { devices, device }, mark, strip) {
  const stretchOf = ({ action, text, example }) => ({ ...example, device: devices === 1 && device, margin: 0.5,
    facts: [action && ["Change", el("strong", {}, action)], ["Evidence", text], ["Example", stretchText(example.start, example.end)]] });
  const link = (finding) => strip && finding.example && [" ", timelineLink(() => strip.reveal(stretchOf(finding)))];

  const changes = findings.items.filter(({ action }) => action).map((finding, i) => {
    const button = el("button", { "aria-pressed": "false", onclick: () => choose(i) },
      el("span", { class: "note" }, `${i + 1}.`), el("span", { class: "action" }, withWholeFlags(`${finding.action}.`)), el("span", { class: "number" }, finding.saving));
    return { finding, button, item: el("li", {}, button, note(finding.text, link(finding))) };
  });
  function choose(at) {
    const isChosen = changes[at].button.getAttribute("aria-pressed") === "false";
    changes.forEach(({ button }, i) => button.setAttribute("aria-pressed", isChosen && i === at));
    const { finding } = changes[at];
    mark(isChosen ? finding : null);
    if (isChosen && finding.example) strip?.choose(stretchOf(finding));
  }
  const list = (part) => el("ol", { class: "changes" }, part.map(({ item }) => item));
  const later = changes.slice(changesAtFirst);
  const notes = findings.items.filter(({ action }) => !action);
  const cap = foldNote(leftOut(findings, "finding"));
  return [
    changes.length > 0 && section("changes", "What to change", "Each change has the most time that it can save. Choose one to mark its time in the chart.",
      list(changes.slice(0, changesAtFirst)), later.length > 0 && el("details", {}, el("summary", {}, counted(later.length, "more change")), list(later))),
    (notes.length > 0 || cap) && section("findings", "Notes", null,
      el("ul", { class: "findings" }, notes.map((finding) => el("li", {}, finding.text, link(finding)))), cap),
  ];
}

function stallsSection({ stalls, devices, has_steps }, strip) {
  if (stalls.count === 0) return null;
  const kinds = { free: iterationParts.free, communication: iterationParts.communication };
  const rows = stalls.items.map(({ device, iteration, start, duration, free, call, source, next_kernel }) => {
    const name = [`At ${instantText(start, duration / 100)}`, iteration && `in ${has_steps ? "step" : "iteration"} ${iteration}`,
      devices > 1 && `on ${deviceTitle(device)}`].filter(Boolean).join(", ");
    const segments = segmentsOf(kinds, { free, communication: duration - free });
    const evidence = [["Host call", call], ["Source line", source], ["Next kernel", next_kernel]].filter(([, value]) => value);
    const facts = [["Stall", el("strong", {}, name), segmentLines(segments).map((line) => el("div", {}, line))],
      ...evidence.map(([term, value]) => [term, nameText(value)])];
    return { name, segments, remark: evidence.map(([term, value]) => el("div", {}, `${term}: `, nameText(value))),
      onChoose: strip && (() => strip.reveal({ start, end: start + duration, device, facts })) };
  });
  return section("stalls", "Stalls", ["These waits are far longer than the others.", strip && " Choose one to see it in the timeline."],
    barList({ rows, count: stalls.count, noun: "stall", screenful: 3, beyond: "stalls.csv has all" }));
}
