// The table of ops and events, and the histograms of its first rows.

// A view of sinks/html/html_calls.cpp, with what the histograms need beside the cells.
const callRows = ({ table, histograms }) =>
  rowsOf(table).map((row, i) => ({ ...row, bins: histograms[i][0], min_us: histograms[i][1], p90_us: histograms[i][2] }));

function callColumns({ table }) {
  const extras = {
    event: { draw: (event, { phase }) => [swatch(phaseColour(phase)), cellText(event)] },
    self_us: { help: "Time in no span inside it" },
    share: { help: `Of ${shareBase}` },
    total_us: { help: "The sum of the durations" },
    first_us: { help: "The duration of the first call" },
    steady_us: { help: "The average duration without the first call" },
  };
  return table.columns.map((column) => ({ ...column, ...extras[column.key] }));
}

// The scale is that of stages/overview/histogram.cpp.
function histogram({ op, event, phase, count, bins, min_us: min, max_us: max, p50_us, p90_us, p99_us }) {
  const [low, high] = [min, max].map((time) => Math.log1p(time * 1e3));
  const microsAt = (place) => Math.round(Math.expm1(low + place * (high - low))) / 1e3;
  const isNarrow = max > min && max < 1.01 * min; // four digits would not tell its ends apart
  const timeAt = (place) => (isNarrow ? instantText(microsAt(place), (max - min) / 10) : timeText(microsAt(place)));
  const linesAt = (i) => [counted(bins[i], "call"), `${timeAt(i / bins.length)} to ${timeAt((i + 1) / bins.length)}`];
  const tallest = largest(bins);
  const width = Math.min(0.88, bins.length / 16);
  const bars = bins.map((calls, i) =>
    (calls ? columnPath(i + (1 - width) / 2, 1, Math.max(0.03, calls / tallest), width) : ""));
  return el("figure", {},
    el("figcaption", {}, el("strong", {}, nameText(op ?? event)),
      el("div", { class: "note" }, nameText(op ? event : "all ops"), `, ${counted(count, "call")}`)),
    plot(bins.length, 1, { label: `Durations of ${op ?? event}`, count: bins.length, linesAt },
      svg("path", { d: bars.join(""), style: { fill: phaseColour(phase) } })),
    axis((max > min ? [0, 0.5, 1] : [0.5]).map((place) => [place, timeAt(place)])),
    note(`p50 ${timeText(p50_us)} · p90 ${timeText(p90_us)} · p99 ${timeText(p99_us)}`));
}

const foldedRowsNote = ({ rows, self_us }) =>
  foldNote(rows > 0 && `${counted(rows, "smaller row")}, with ${timeText(self_us)} of self time in all, did not fit ` +
    "on this page: --reporter=ops lists them, and --op picks some.");

// Buttons that call `draw("by_op")` or `draw("by_event")`.
const opViewSwitch = (firstView, draw) => viewSwitch([["by_op", "By op"], ["by_event", "All ops together"]], firstView, draw);

// Returns the two sections, and a function that shows one op's rows alone.
function callSections(calls, firstView) {
  const body = el("div");
  const figures = el("div", { class: "histograms" });
  const selfOf = (name) => sum(callRows(calls[name]).map(({ self_us }) => self_us)) + calls[name].folded.self_us;
  const tableView = { sortedBy: "self_us", query: "" };
  let queryOfAllOps = ""; // put aside while one op is shown, as it could hide that op's rows

  function drawHistograms(rows) {
    const repeated = rows.filter((row) => row.count > 1).slice(0, 6);
    fill(figures, repeated.length > 0 ? repeated.map(histogram) : note("No row of the table has more than one call."));
  }
  function opSearchHint() {
    const searchByOp = () => {
      views.show("by_op");
      body.querySelector("input").focus();
    };
    return ["This view has no op names. ", el("button", { class: "link", onclick: searchByOp }, "Search by op")];
  }
  function showAllOps() {
    draw("by_op");
    views.firstChild.focus();
  }
  function draw(name, onlyOp) {
    if (onlyOp == null) [tableView.query, queryOfAllOps] = [tableView.query || queryOfAllOps, ""];
    else [tableView.query, queryOfAllOps] = ["", queryOfAllOps || tableView.query];
    const rows = callRows(calls[name]).filter(({ op }) => onlyOp == null || op === onlyOp);
    const lost = selfOf("by_op") - selfOf(name);
    fill(body,
      onlyOp != null && el("div", { class: "controls picked" },
        el("span", {}, "Only the op ", el("strong", {}, nameText(onlyOp))), el("button", { onclick: showAllOps }, "Show all ops")),
      dataTable({ columns: callColumns(calls[name]), rows, view: tableView, screenful: 15,
        hint: name === "by_op" ? null : opSearchHint, onDraw: drawHistograms }),
      foldedRowsNote(onlyOp == null ? calls[name].folded : calls[name].folded_by_op.find(({ op }) => op === onlyOp) ?? {}),
      foldNote(lost > selfOf("by_op") * 1e-9 && `Events with less self time, ${timeText(lost)} in all, did not fit on this page.`));
  }

  const views = opViewSwitch(firstView, draw);
  const sections = [
    section("calls", "Ops and events",
      "Click a heading to sort. From “first” on, the times are durations of single calls.", views, body),
    section("durations", "Durations",
      "Calls by duration on a logarithmic scale, for the table's first rows as you sort and search it.", figures),
  ];
  function pickOp(op) {
    views.show("by_op", op);
    sections[0].scrollIntoView();
    body.querySelector(".picked button").focus();
  }
  return { sections, pickOp };
}
