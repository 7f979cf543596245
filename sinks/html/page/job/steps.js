// Ranks by step: a row for each rank, in which every step is a bar.
"use strict";

const stepSegments = [["started later", "launch"], ["computing", "compute"], ["exchanges (waiting inside kernels)", "copy"],
  ["transfer", "communication"], ["waiting", "wait"], ["idle", "other"], ["stalls", "compile"]];
const rowsAtFirst = 16;
const mostStepColumns = 100;

// A cell is null, or the segments and then the time that the rank was late. Ranks end a step together, so one that was
// late and whose step is the shorter began it later. Without that segment it would look like the faster.
function cellsOf(stepRows) {
  const deviceTime = (cell) => (cell ? sum(cell.slice(0, -1)) : 0);
  const longest = stepRows[0].map((_, step) => largest(stepRows.map((cells) => deviceTime(cells[step]))));
  return stepRows.map((cells) => cells.map((cell, step) => cell && [Math.min(cell.at(-1), longest[step] - deviceTime(cell)), ...cell]));
}

function addCells(cells) {
  const captured = cells.filter(Boolean);
  return captured.length === 0 ? null : captured[0].map((_, i) => sum(captured.map((cell) => cell[i])));
}
const cellLength = (cell) => (cell ? sum(cell.slice(0, stepSegments.length)) : 0);

// Neighbours share a column when there are too many.
function stepColumns(first, last) {
  const size = Math.ceil((last - first + 1) / mostStepColumns);
  return Array.from({ length: Math.ceil((last - first + 1) / size) }, (_, i) =>
    [first + i * size, Math.min(last, first + (i + 1) * size - 1)]);
}

function stepsTitle(steps, [first, last]) {
  if (first < last) return `steps ${steps[first]} to ${steps[last]}`;
  return steps[first] === "" ? "the whole capture" : `step ${steps[first]}`;
}

function stepStrip(rank, cells, titles, longest) {
  const linesAt = (x) => [`rank ${rank}, ${titles[x]}`, ...(cells[x]
    ? [...stepSegments.map(([name, colour], i) => cells[x][i] > 0 && [swatch(phaseColour(colour)), `${name} ${timeText(cells[x][i])}`]),
      `late by ${timeText(cells[x].at(-1))}`]
    : ["not captured"])];
  const canvas = readable(el("canvas", { width: 2000, height: 1, "data-rank": rank }),
    { label: `steps of rank ${rank}`, count: cells.length, linesAt });
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(document.documentElement);
  const width = canvas.width / cells.length;
  const room = width - (cells.length > 1 ? Math.min(10, width / 5) : 0);
  cells.forEach((cell, x) => {
    let left = x * width;
    (cell ? stepSegments : []).forEach(([, colour], i) => {
      pen.fillStyle = style.getPropertyValue(`--${colour}`);
      pen.fillRect(left, 0, room * fraction(cell[i], longest), 1);
      left += room * fraction(cell[i], longest);
    });
  });
  return canvas;
}

// `ranks` are in the order in which to show them, each with its `place` in `step_rows`.
function ranksByStep({ steps, step_rows, stages }, ranks, marked) {
  const stepCells = cellsOf(step_rows);
  const usedSegments = stepSegments.filter((_, i) => stepCells.some((cells) => cells.some((cell) => cell?.[i] > 0)));
  // In a pipeline, every stage is late for another, so the figure would mislead.
  const showsLateness = stages.length < 2;
  let shown = rowsAtFirst;
  const grid = el("div", { class: "rank-steps" });
  const choice = el("select", { "aria-label": "Steps to show", onchange: draw }, el("option", { value: -1 }, "Every step"),
    steps.slice(0, 1000).map((_, i) => el("option", { value: i }, stepsTitle(steps, [i, i]))));
  const more = el("button", { onclick: () => { shown *= 4; draw(); } }, "Show more ranks");
  const status = el("span", { class: "note", role: "status" });

  function draw() {
    const step = Number(choice.value);
    const columns = step < 0 ? stepColumns(0, steps.length - 1) : [[step, step]];
    const rows = ranks.slice(0, shown).map(({ rank, place, page }) =>
      ({ rank, page, cells: columns.map(([first, last]) => addCells(stepCells[place].slice(first, last + 1))) }));
    const longest = largest(rows.flatMap(({ cells }) => cells.map(cellLength)));
    fill(grid, el("span"), el("span", { class: "faint" }, stepsTitle(steps, [columns[0][0], columns.at(-1)[1]])),
      el("span", { class: "number faint" }, showsLateness && "late"),
      rows.map(({ rank, page, cells }) => [
        el("span", { class: marked.includes(rank) && "marked" }, rankLink({ page }, `rank ${rank}`)),
        stepStrip(rank, cells, columns.map((column) => stepsTitle(steps, column)), longest),
        el("span", { class: "number" }, showsLateness && timeText(sum(cells.map((cell) => cell?.at(-1) ?? 0))))]));
    fill(status, `${countText(rows.length)} of ${counted(ranks.length, "rank")}`);
    more.disabled = rows.length === ranks.length;
  }

  draw();
  return [el("div", { class: "controls" }, steps.length > 1 && choice, ranks.length > rowsAtFirst && [status, more]),
    grid, legend(usedSegments.map(([name, colour]) => [phaseColour(colour), name]))];
}

const rankStepsSection = (job, ranks) =>
  job.steps.length > 0 && section("rank-steps", "Ranks by step",
    "The ranks that caused the longest delay come first. Without a Level1 timeline, transfer includes waiting for ranks that were not captured.",
    ranksByStep(job, ranks, job.verdict.ranks ?? []));
