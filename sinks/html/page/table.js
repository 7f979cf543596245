// A table to sort and search, which draws only a screenful of its rows at first.
"use strict";

const unitTexts = { text: (text) => cellText(String(text)), count: countText, time: timeText, share: percentText,
  bytes: bytesText, number: countText };

const longestCellText = 100;

// A long text, such as a list of shapes, shows its two ends until it is opened.
function cellText(text) {
  const characters = [...text];
  if (characters.length <= longestCellText) return nameText(text);
  const ends = `${characters.slice(0, 45).join("")} … ${characters.slice(-35).join("")}`;
  const shown = nameText(ends);
  const button = el("button", { class: "link", "aria-expanded": "false", onclick: toggle }, "show all");
  function toggle() {
    const opens = button.getAttribute("aria-expanded") === "false";
    fill(shown, opens ? text : ends);
    fill(button, opens ? "show less" : "show all").setAttribute("aria-expanded", opens);
  }
  return [shown, " ", button];
}

function tableCell(column, row) {
  const value = row[column.key];
  const content = value == null ? "" : column.draw?.(value, row) ?? unitTexts[column.unit](value);
  return column.unit === "text"
    ? el("td", {}, el("div", { class: "text" }, content))
    : el("td", { class: "number" }, content);
}

// Empty cells come last either way.
function sortedRows(rows, column, direction) {
  const compare = column.unit === "text" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  return [...rows].sort(({ [column.key]: a }, { [column.key]: b }) =>
    a == null || b == null ? (a == null) - (b == null) : direction * compare(a, b));
}

// The rows whose text columns hold every word of the query.
function matchingRows(rows, columns, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  const searched = columns.filter(({ unit }) => unit === "text");
  return rows.filter((row) => {
    const text = printable(searched.map(({ key }) => row[key]).join(" ")).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

// columns: [{key, title, unit: a key of unitTexts, help?, draw?(value, row)}]
// rows: objects or arrays, indexed by the columns' keys, and shown in this order at first
// sortedBy: the key of the column by which they already descend
// onDraw(rows): called with all the rows that match, in order, whenever they change
// query: what is searched for at first
// hint(query): more to say when no row matches
function dataTable({ columns, rows, sortedBy, screenful = 20, onDraw, query = "", hint }) {
  let [ordered, shown] = [rows, screenful];
  const body = el("tbody");
  const status = el("span", { class: "note", role: "status" });
  const noRows = el("p", { class: "note no-rows" });
  const input = el("input", { type: "search", placeholder: "Search", "aria-label": "Search", oninput: draw });
  const more = el("button", { class: "more", onclick: showMore }, "Show more");
  const heads = columns.map((column) =>
    el("th", {
      class: column.unit !== "text" && "number",
      ...(column.help && { tip: () => [column.title, column.help] }),
      "aria-sort": column.key === sortedBy && "descending",
      onclick: (event) => sort(column, event.currentTarget),
    }, el("button", {}, column.title)));

  function draw() {
    const matches = matchingRows(ordered, columns, input.value);
    fill(body, matches.slice(0, shown).map((row) => el("tr", {}, columns.map((column) => tableCell(column, row)))));
    fill(status, `${countText(Math.min(shown, matches.length))} of ${counted(matches.length, "row")}`);
    noRows.hidden = matches.length > 0 || input.value === "";
    fill(noRows, !noRows.hidden && ["No row holds all of these words. ", hint?.(input.value)]);
    more.hidden = matches.length <= shown;
    onDraw?.(matches);
  }

  function showMore() {
    const firstNew = shown;
    shown *= 5;
    draw();
    if (more.hidden) setAttributes(body.children[firstNew], { tabindex: -1 }).focus();
  }

  function sort(column, head) {
    const before = head.getAttribute("aria-sort");
    const ascends = before ? before === "descending" : column.unit === "text";
    for (const other of heads) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", ascends ? "ascending" : "descending");
    ordered = sortedRows(rows, column, ascends ? 1 : -1);
    draw();
  }

  input.value = query;
  draw();
  return el("div", {},
    el("div", { class: "controls", hidden: rows.length <= 5 && !query && "" }, input, status, more),
    el("div", { class: "scrolls" }, el("table", {}, el("thead", {}, el("tr", {}, heads)), body)),
    noRows);
}
