// The bandwidth between ranks: a row for each sender, a column for each receiver, and slow links in red.
"use strict";

const mostLinkColumns = 32;
const fewestTellingBytes = 1e6; // with less, the time is latency
const bandwidthText = (bandwidth) => `${Number(bandwidth.toPrecision(3))} GB/s`;
const slowLinkColour = "rgb(222,66,50)";
const linkColour = (speed) => `rgba(60,125,220,${0.15 + 0.85 * speed})`;

// Of the links that share a cell, it shows a slow one, or else the one that moved most.
const moreTelling = (a, b) => (!a || b.slow - a.slow > 0 || (b.slow === a.slow && b.bytes > a.bytes) ? b : a);

function linkMap(links) {
  const ranks = [...new Set(links.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const size = Math.ceil(ranks.length / mostLinkColumns);
  const count = Math.ceil(ranks.length / size);
  const places = new Map(ranks.map((rank, i) => [rank, Math.floor(i / size)]));
  const title = (i) => (size === 1 ? `${ranks[i]}` : `${ranks[i * size]}-${ranks.slice(i * size, (i + 1) * size).at(-1)}`);
  const rows = new Map();
  for (const link of [...links].sort((a, b) => a.from - b.from)) {
    const [y, x] = [places.get(link.from), places.get(link.to)];
    if (!rows.has(y)) rows.set(y, []);
    rows.get(y)[x] = moreTelling(rows.get(y)[x], link);
  }
  const fastest = largest(links.map(({ bandwidth }) => bandwidth));

  function strip(y, cells) {
    const linesAt = (x) => (cells[x]
      ? [`rank ${cells[x].from} to rank ${cells[x].to}${cells[x].slow ? ": slow" : ""}`,
        `${bandwidthText(cells[x].bandwidth)} over ${cells[x].transport}, ${bytesText(cells[x].bytes)}`,
        cells[x].usual != null && `links like it move ${bandwidthText(cells[x].usual)}`,
        cells[x].bytes < fewestTellingBytes && "too little to judge it by"]
      : [`${title(y)} to ${title(x)}`, "nothing was moved"]);
    const canvas = readable(el("canvas", { width: count, height: 1, "data-from": title(y) }),
      { label: `links from ${title(y)}`, count, linesAt, start: Math.max(0, cells.findIndex((link) => link?.slow)) });
    const pen = canvas.getContext("2d");
    cells.forEach((link, x) => {
      pen.fillStyle = link.slow ? slowLinkColour : linkColour(fraction(link.bandwidth, fastest));
      pen.fillRect(x, 0, 1, 1);
    });
    return canvas;
  }

  const cell = count > 16 ? 16 : 28;
  const every = Math.ceil(count / (size === 1 ? 16 : 4));
  return [
    el("div", { class: "link-map", style: { width: `${70 + count * cell}px`, maxWidth: "100%", gridAutoRows: `${cell}px` } },
      el("span", {}, "from \\ to"),
      el("div", { class: "rank-axis" }, Array.from({ length: count }, (_, x) =>
        x % every === 0 && el("span", { style: { left: cssPercent((x + 0.5) / count) } }, title(x)))),
      [...rows].map(([y, cells]) => [el("span", { class: "number" }, title(y)), strip(y, cells)])),
    // The scale is drawn, as which end is the darker depends on the theme.
    el("div", { class: "legend" }, "0",
      el("span", { class: "heat-scale", style: { background: `linear-gradient(to right, ${linkColour(0)}, ${linkColour(1)})` } }),
      bandwidthText(fastest), el("span", {}, swatch(slowLinkColour), "slow"))];
}

function linksSection({ link_rows, link_count }) {
  const links = link_rows.map(([from, to, transport, bytes, time, usual, slow]) =>
    ({ from, to, transport, bytes, usual, slow, bandwidth: fraction(bytes, time * 1e3), mark: slow ? "slow" : "" }));
  if (links.length === 0) return null;
  const slow = links.filter((link) => link.slow).length;
  return section("links", "Bandwidth between ranks",
    `${slow ? `Found ${counted(slow, "slow link")}` : "No link is slow"}. A slow link has under two thirds of the bandwidth of similar links.`,
    el("div", { class: "links" }, el("div", {}, linkMap(links)), dataTable({ rows: links, screenful: 5,
      columns: [countColumn("from", "from"), countColumn("to", "to"), textColumn("transport", "transport"),
        { key: "bytes", title: "moved", unit: "bytes" }, countColumn("bandwidth", "bandwidth", bandwidthText),
        countColumn("usual", "usual", bandwidthText), textColumn("mark", "verdict")] })),
    foldNote(link_count > links.length && `${countText(links.length)} of ${counted(link_count, "link")} are shown; job_links.csv has all.`));
}
