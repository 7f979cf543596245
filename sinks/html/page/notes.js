// Findings, problems, tables and charts, as sinks/html/html_notes.cpp gives them.
"use strict";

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

const chartSections = (charts) => [
  ...charts.items.map((chart, i) =>
    section(`chart-${i}`, chart.title, null,
      chart.labels.length > 0 ? lineChart({ ...chart, lines: chart.lines.items }) : note("No values."),
      foldNote(chart.stride > 1 && `Each ${chart.axis} that is drawn is the slowest of ${countText(chart.stride)} in a row.`,
        leftOut(chart.lines, "line")))),
  foldNote(leftOut(charts, "chart")),
];

// `drawn` has the keys of tables that the page shows in a better way.
const tableSections = (tables, drawn) => [
  ...tables.items.filter(({ key, rows }) => rows.count > 0 && !drawn.includes(key)).map(({ key, title, columns, rows }) =>
    section(`table-${key}`, title, null,
      dataTable({ columns, rows: rows.items, screenful: 10 }), foldNote(leftOut(rows, "row")))),
  foldNote(leftOut(tables, "table")),
];
