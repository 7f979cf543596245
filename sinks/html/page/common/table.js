// A table to sort and search, which draws only a screenful of its rows at first.

const unitTexts = { text: (text) => cellText(String(text)), count: countText, time: timeText, share: percentText,
  bytes: bytesText, number: numberText };

const longestCellText = 100;

// These numbers are names: they have no commas, and a search finds them.
const isIdentifier = ({ key, unit }) => unit === "count" && ["rank", "from", "to", "waited_for", "stage", "iteration"].includes(key);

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
  const draw = column.draw ?? (isIdentifier(column) ? String : /(^|_)change_us$/.test(column.key) ? signedTime : unitTexts[column.unit]);
  const content = value == null ? "" : draw(value, row);
  const label = { "data-title": value != null && column.title };
  return column.unit === "text"
    ? el("td", label, el("div", { class: "text" }, content))
    : el("td", { class: "number", ...label }, content);
}

// Empty cells come last either way.
function sortedRows(rows, column, direction) {
  const compare = column.unit === "text" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  return [...rows].sort(({ [column.key]: a }, { [column.key]: b }) =>
    a == null || b == null ? (a == null) - (b == null) : direction * compare(a, b));
}

// The rows whose text columns hold every word of the query. For "12" or "rank 12", those of that rank come first.
function matchingRows(rows, columns, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  const number = Number(/^(?:rank ?)?(\d+)$/.exec(words.join(" "))?.[1]);
  const identifiers = columns.filter(isIdentifier);
  const searched = columns.filter(({ unit }) => unit === "text");
  const isNumbered = (row) => identifiers.some(({ key }) => row[key] === number);
  const holdsWords = (row) => {
    const text = printable(searched.map(({ key }) => row[key]).join(" ")).toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return [...rows.filter(isNumbered), ...rows.filter((row) => !isNumbered(row) && holdsWords(row))];
}

const tableGlossary = (columns, rows) =>
  glossary([...columns.filter(({ key }) => columnMeanings.has(key)).map(({ key, title }) => [title, columnMeanings.get(key)]),
    ...causesIn(columns.filter(({ unit }) => unit === "text").flatMap(({ key }) => rows.map((row) => String(row[key]))))]);

// columns: [{key, title, unit: a key of unitTexts, help?, draw?(value, row)}]
// rows: objects with the columns' keys
// view: {query?, sortedBy?, ascends?}, which is kept up to date, so that another table can go on with it
// onDraw(rows): called with all the rows that match, in order, whenever they change
// hint(query): more to say when no row matches
function dataTable({ columns, rows, view = {}, screenful = 20, onDraw, hint }) {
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
      onclick() {
        view.ascends = view.sortedBy === column.key ? !view.ascends : column.unit === "text";
        view.sortedBy = column.key;
        sort();
      },
    }, el("button", {}, column.title)));

  function draw() {
    view.query = input.value;
    const matches = matchingRows(ordered, columns, view.query);
    fill(body, matches.slice(0, shown).map((row) => el("tr", {}, columns.map((column) => tableCell(column, row)))));
    fill(status, `${countText(Math.min(shown, matches.length))} of ${counted(matches.length, "row")}`);
    noRows.hidden = matches.length > 0 || view.query === "";
    fill(noRows, !noRows.hidden && ["No row holds all of these words. ", hint?.(view.query)]);
    more.hidden = matches.length <= shown;
    onDraw?.(matches);
  }

  function showMore() {
    const firstNew = shown;
    shown *= 5;
    draw();
    if (more.hidden) setAttributes(body.children[firstNew], { tabindex: -1 }).focus();
  }

  function sort() {
    const at = columns.findIndex(({ key }) => key === view.sortedBy);
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[at]?.setAttribute("aria-sort", view.ascends ? "ascending" : "descending");
    ordered = at < 0 ? rows : sortedRows(rows, columns[at], view.ascends ? 1 : -1);
    draw();
  }

  input.value = view.query ?? "";
  sort();
  return el("div", {},
    el("div", { class: "controls", hidden: rows.length <= 5 && !view.query && "" }, input, status, more),
    el("div", { class: "scrolls" }, el("table", { class: columns.length > 3 && "wide" }, el("thead", {}, el("tr", {}, heads)), body)),
    noRows, tableGlossary(columns, rows));
}

// The rows of a Table, which sinks/html/html_notes.cpp gives as lists of cells, as objects.
const rowsOf = ({ columns, rows }) => rows.items.map((cells) => Object.fromEntries(columns.map(({ key }, i) => [key, cells[i]])));

// A Table with its own columns. `options` are those of dataTable().
const drawnTable = (table, options) =>
  [dataTable({ columns: table.columns, rows: rowsOf(table), screenful: 10, ...options }), foldNote(leftOut(table.rows, "row"))];
