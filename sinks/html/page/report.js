// The page of one dump, from the data of sinks/html/html_sink.cpp.
"use strict";

const names = data.names.map(spokenName);

function setFolderApart(heading) {
  const title = heading.textContent;
  const nameAt = title.lastIndexOf("/") + 1;
  if (nameAt > 0) fill(heading, el("small", {}, nameText(title.slice(0, nameAt))), title.slice(nameAt));
}

function summary() {
  const counts = [counted(data.records, "record"), counted(data.spans, "span")];
  if (data.instants > 0) counts.push(`${counted(data.instants, "instant")} (in the Perfetto trace only)`);
  if (data.filter) counts.push(`${counted(data.filtered_out, "span")} filtered out by ${data.filter}`);
  return el("p", { class: "note", id: "counts" }, counts.join(" · "));
}

function showDeviceWork(work, { structure, modules }, timeline) {
  const strip = timeline?.lanes.length > 0 ? timelineStrip(timeline, work.gaps.items) : null;
  const model = [structure && [iterationsSection(structure, work.totals.devices, strip), layerSection(structure)],
    modulesSection(modules), structure && ratesSection(structure)].flat().filter(Boolean);
  show(model.length === 3 ? sideBySide(stacked(model[0], model[2]), model[1]) : [sideBySide(...model.slice(0, 2)), sideBySide(...model.slice(2))]);
  const { steps, free } = stepSections(work, strip);
  const collectives = collectivesSection(work, strip);
  show(free ? sideBySide(stacked(steps, collectives), free) : sideBySide(steps, collectives), strip?.section, memorySection(work.memory, strip));
  strip?.start();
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
  show(summary(), sideBySide(hasVerdict && verdictSection(data.verdict, data.model?.structure), findingsSection(data.findings)),
    hasSpans && headlineTiles(data.device_work), problemsSection(data.problems));
  if (!hasVerdict) {
    show(section("empty", "No spans",
      data.filtered_out > 0 ? "The filter left none." : "This input has nothing with both a start and an end."));
  }
  if (data.device_work) showDeviceWork(data.device_work, data.model, data.strip);
  show(chartSections(data.charts), selfTime > 0 && ownersSection(calls.pickOp));
  if (hasSpans) {
    show(activitySection(data.activity, tooDeep,
      data.filtered_out > 0 && "A span that was filtered out shows as the span around it, if there is one."));
  }
  if (selfTime > 0) show(flameSection(data.flame, names, firstView, tooDeep));
  show(tableSections(data.tables, data.device_work?.free.count > 0 ? ["free_by_source"] : []), hasSpans && calls.sections);
  show(el("footer", { class: "note" }, "Made by ada-pa.",
    [...names, ...data.calls.by_op.table.rows.items.flat()].some((name) => String(name).includes("…")) &&
      " A … in a name stands for a middle that was too long to keep."));
}

showReport();
