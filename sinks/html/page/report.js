// The page of one recording, from the data of sinks/html/html_sink.cpp.

const names = data.names.map(spokenName);

function setFolderApart(heading) {
  const title = heading.textContent;
  const nameAt = title.lastIndexOf("/") + 1;
  if (nameAt > 0) fill(heading, el("small", {}, nameText(title.slice(0, nameAt))), title.slice(nameAt));
}

// A capture's counts of records tell its reader nothing.
function summary() {
  const counts = data.breakdown ? [] : [counted(data.records, "record"), counted(data.spans, "span")];
  if (data.instants > 0 && !data.breakdown) counts.push(`${counted(data.instants, "instant")} (in the Perfetto trace only)`);
  if (data.filter) counts.push(`${counted(data.filtered_out, "span")} filtered out by ${data.filter}`);
  return el("p", { class: "note", id: "counts" }, counts.join(" · "));
}

// The chart, the iterations and the layer all follow the kind of iteration that was chosen last.
function showCapture(breakdown, { structure, modules }, strip) {
  const layer = structure && layerView(structure, breakdown);
  const showKind = (kind) => [chart, iterations, layer].forEach((view) => view?.showKind(kind));
  const chart = breakdownChart(breakdown, strip, showKind);
  const iterations = iterationsView(breakdown, strip, showKind);
  const [changes, notes] = findingSections(data.findings, breakdown, chart.mark, strip);
  const [opening, ...sentences] = breakdown.headline;
  show(!data.about_device && data.spans > 0 && verdictSection(data.verdict, "The host's time"),
    el("section", { id: "headline" }, el("p", { class: "verdict" }, opening), sentences.length > 0 && el("p", {}, sentences.join(" "))),
    problemsSection(data.problems),
    sideBySide(chart.section, changes || notes),
    sideBySide(stacked(stallsSection(breakdown, strip), iterations?.section), changes && notes), strip?.section);
  show(sideBySide(layer?.section, stacked(structure && ratesSection(structure), modulesSection(modules))));
}

function showReport() {
  const hasSpans = data.spans > 0;
  const hasVerdict = hasSpans || data.verdict.lines.length > 0;
  // Where no op stands out, as when every node of a graph has a name of its own, events tell more.
  const firstView = sum(ranking.owners.map(({ self_us }) => self_us)) < selfTime / 5 ? "by_event" : "by_op";
  const calls = callSections(data.calls, firstView);
  const tooDeep = data.too_deep.spans > 0 &&
    `${counted(data.too_deep.spans, "span")} deeper than ${data.too_deep.levels} levels went to the span at that level.`;
  setFolderApart(document.querySelector("h1"));
  const work = data.device_work;
  const strip = data.strip?.lanes.length > 0 ? timelineStrip(data.strip, work.gaps.items) : null;
  show(summary());
  if (data.breakdown) {
    showCapture(data.breakdown, work, strip);
  } else {
    show(sideBySide(hasVerdict && verdictSection(data.verdict, "Verdict"), findingsSection(data.findings)),
      hasSpans && rankingTiles(), problemsSection(data.problems),
      !hasVerdict && section("empty", "No spans",
        data.filtered_out > 0 ? "The filter left none." : "This input has nothing with both a start and an end."),
      strip?.section);
  }
  show(work && memorySection(work.memory, strip));
  strip?.start();
  show(chartSections(data.charts), selfTime > 0 && ownersSection(calls.pickOp));
  if (hasSpans) {
    show(activitySection(data.activity, tooDeep,
      data.filtered_out > 0 && "A span that was filtered out shows as the span around it, if there is one."));
  }
  if (selfTime > 0) show(flameSection(data.flame, names, firstView, tooDeep));
  show(tableSections(data.tables, data.breakdown ? ["breakdown", "stalls", "free_by_source"] : []), hasSpans && calls.sections);
  show(el("footer", { class: "note" }, "Made by ada-pa.",
    [...names, ...data.calls.by_op.table.rows.items.flat()].some((name) => String(name).includes("…")) &&
      " A … in a name stands for a middle that was too long to keep."));
}

showReport();
