// Findings, problems and tables, as sinks/html/html_notes.cpp gives them.

// What to say of a list that was cut short, if it was.
const leftOut = ({ items, count }, noun) =>
  count > items.length && `Only the first ${countText(items.length)} of ${counted(count, noun)} fit on this page.`;

const findingsSection = (findings) =>
  findings.count > 0 &&
  section("findings", "Findings", null, findingsList(findings.items), foldNote(leftOut(findings, "finding")));

const problemsSection = (problems) =>
  problems.count > 0 &&
  section("problems", "Problems in the input", null,
    el("ul", { class: "findings" }, problems.items.map(({ key, count, line, help }) =>
      el("li", {}, el("strong", {}, `${key}: ${countText(count)}`),
        line > 0 && `, first at line ${countText(line)}`, `: ${help}`))),
    foldNote(leftOut(problems, "kind")));

const tableSection = (table) => table?.rows.count > 0 && section(`table-${table.key}`, table.title, null, drawnTable(table));

// `drawn` has the keys of tables that the page shows in a better way. Neighbours with few columns share a row.
function tableSections(tables, drawn) {
  const rows = [];
  const isNarrow = ({ columns }) => sum(columns.map(({ unit }) => (unit === "text" ? 3 : 1))) <= 8;
  for (const table of tables.items.filter(({ key, rows: cells }) => cells.count > 0 && !drawn.includes(key))) {
    if (rows.at(-1)?.length === 1 && [...rows.at(-1), table].every(isNarrow)) rows.at(-1).push(table);
    else rows.push([table]);
  }
  return [rows.map((row) => sideBySide(...row.map(tableSection))), foldNote(leftOut(tables, "table"))];
}
