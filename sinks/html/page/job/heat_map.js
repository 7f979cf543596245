// Phases by ranks. A cell's colour is how far it is from that phase's median, as a share of the median
// rank's busy time, so the same colour costs the same time in every row.
"use strict";

const mostHeatColumns = 128;
const heatColour = (heat) => (heat < 0 ? `rgba(60,125,220,${-heat})` : `rgba(222,66,50,${heat})`);

// Neighbours share a column when there are too many.
function columnsOf(ranks) {
  const size = Math.ceil(ranks.length / mostHeatColumns);
  return Array.from({ length: Math.ceil(ranks.length / size) }, (_, i) => ranks.slice(i * size, (i + 1) * size));
}

// A column shows its member that is farthest from the median, so that no straggler is averaged away.
function farthest(column, { key, median }) {
  return column.reduce((a, b) => (Math.abs(b[key] - median) > Math.abs(a[key] - median) ? b : a));
}

function heatStrip(line, columns, { fullScale, start, onOpen }) {
  const opens = columns[0].length > 1;
  function linesAt(x) {
    const column = columns[x];
    const rank = farthest(column, line);
    return [`rank ${rank.rank}`, nameText(rank.input),
      `${line.key} ${timeText(rank[line.key])}, ${signedTime(rank[line.key] - line.median)} from the median`,
      column.length > 1 && `the farthest of ranks ${column[0].rank} to ${column.at(-1).rank}; click or Enter opens them`];
  }
  const canvas = readable(el("canvas", { width: columns.length, height: 1, class: opens && "opens", "data-line": line.key }),
    { label: `${line.key} time by rank`, count: columns.length, start, linesAt, onChoose: (x) => opens && onOpen(columns[x]) });
  const pen = canvas.getContext("2d");
  columns.forEach((column, x) => {
    pen.fillStyle = heatColour(clamp((farthest(column, line)[line.key] - line.median) / fullScale, -1, 1));
    pen.fillRect(x, 0, 1, 1);
  });
  return canvas;
}

function rankAxis(columns, labelOf, attributes = {}) {
  const label = (column, x) =>
    labelOf(column, x) && el("span", { ...attributes, style: { left: cssPercent((x + 0.5) / columns.length) } }, labelOf(column, x));
  return el("div", { class: "rank-axis" }, columns.map(label));
}

// `ranks` are objects with `rank`, `input` and a time under each of `keys`, of which the first is "busy".
function heatMap(ranks, keys, straggler) {
  const lines = keys.map((key) => ({ key, median: medianOf(ranks.map((rank) => rank[key])) }));
  const busySpread = largest(ranks.map(({ busy }) => Math.abs(busy - lines[0].median)));
  // Noise stays pale, and one huge outlier does not hide the others.
  const fullScale = Math.max(Math.min(busySpread, lines[0].median), lines[0].median / 10) || busySpread || 1;
  const grid = el("div", { class: "heat-map" });
  const back = el("button", { onclick: () => open(ranks, 0) }, "Show all ranks");

  // Drawing replaces the strip that had the focus.
  function open(shown, lineAt) {
    draw(shown);
    grid.querySelectorAll("canvas")[lineAt].focus();
  }

  function draw(shown) {
    const columns = columnsOf(shown);
    const every = Math.ceil(columns.length / 8);
    const holdsStraggler = (column) => column.some(({ rank }) => rank === straggler);
    const start = Math.max(0, columns.findIndex(holdsStraggler));
    back.hidden = shown === ranks;
    fill(grid,
      el("span"), el("span", { class: "number faint" }, "median"),
      rankAxis(columns, (column) => holdsStraggler(column) && `▼ ${straggler}`, { class: "marked" }),
      lines.map((line, i) => [
        el("span", { class: i === 0 && "strong" }, line.key),
        el("span", { class: "number faint" }, timeText(line.median)),
        heatStrip(line, columns, { fullScale, start, onOpen: (column) => open(column, i) })]),
      el("span", { class: "faint" }, "rank"), el("span"),
      rankAxis(columns, (column, x) => x % every === 0 && String(column[0].rank)));
  }

  draw(ranks);
  const scale = el("span", { class: "heat-scale",
    style: { background: `linear-gradient(to right, ${[-1, -0.001, 0, 1].map((heat) => `${heatColour(heat)} ${cssPercent((heat + 1) / 2)}`)})` } });
  return [grid, el("div", { class: "legend" }, signedTime(-fullScale), scale, `${signedTime(fullScale)} from the median`, back)];
}
