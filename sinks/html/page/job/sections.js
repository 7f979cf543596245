// What the pages of a job have in common, whether its ranks are hosts or devices.
"use strict";

const mostChanges = 50; // as in sinks/batch/job_json.cpp

const textColumn = (key, title, draw) => ({ key, title, unit: "text", draw });
const countColumn = (key, title, draw) => ({ key, title, unit: "count", draw });
const timeColumn = (key, title) => ({ key, title, unit: "time" });
const opColumns = [textColumn("op", "op", (name) => cellText(spokenName(name))),
  textColumn("event", "event", (name) => cellText(spokenName(name)))];

// An object for each of the job's ranks, with its `place` among them.
const ranksOf = ({ rank_rows, phases }) =>
  rank_rows.map(([rank, inputs, path, page, dumps, problems, wall, busy, idle, ...times], place) => ({
    rank, place, input: inputs.join("; "), path: path || inputs[0], page, dumps, problems, wall, busy, idle,
    ...Object.fromEntries(phases.map((phase, i) => [phase, times[i]])),
  }));

// `text` as a link to the rank's own page, if that exists.
const rankLink = ({ page }, text) => (page ? el("a", { href: `./${page.split("/").map(encodeURIComponent).join("/")}` }, text) : text);
const rankColumn = countColumn("rank", "rank", (rank, row) => rankLink(row, String(rank)));

function pageCommand({ path }) {
  const word = path.startsWith("-") ? `./${path}` : path;
  return `ada-pa ${/^[\w./+,:=@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`} --reporter html`;
}

// The way to the pages of the first ranks that the verdict names.
function blamedPages(job) {
  const mostShown = 3;
  const blamed = ranksOf(job).filter(({ rank }) => job.verdict.ranks.includes(rank)).slice(0, mostShown);
  return blamed.map((rank) => el("p", { class: "rank-page" }, rank.page
    ? rankLink(rank, `Open the page of rank ${rank.rank}`)
    : [`To make the page of rank ${rank.rank}: `, el("code", {}, pageCommand(rank))]));
}

function verdictSection(job) {
  const { verdict } = job;
  return el("section", { id: "job-verdict" }, el("h2", {}, verdict.text),
    verdict.remarks.length > 0 && findingsList(verdict.remarks.map((text) => ({ text }))), blamedPages(job));
}

function changesSection({ findings, verdict }) {
  const item = ({ text, action, saving_us }) =>
    el("li", {}, el("strong", {}, `${action}.`), ` Saves at most ${timeText(saving_us)}.`,
      text !== verdict.text && !verdict.remarks.includes(text) && note(text));
  return findings.length > 0 && section("changes", "What to change", "The largest saving comes first. Savings are for the whole capture.",
    el("ol", { class: "findings" }, findings.map(item)));
}

const ranksRemark = (ranks) =>
  (ranks.some(({ page }) => page) ? "A rank's number leads to its own page."
    : "To link each rank's own page here, run the batch with --reporter html, and merge again.");

// What the verdict rests on and lacks.
function caveatsSection({ missing_inputs: missing, missing_shards: shards, skipped, warnings, problems }) {
  const remarks = [...warnings];
  if (problems > 0) remarks.push(`the inputs had ${counted(problems, "problem")}; the table of ranks says where`);
  const rows = [...missing, ...skipped.map((input) => ({ input, reason: "holds no dump" }))];
  if (remarks.length + rows.length === 0) return null;
  return section(missing.length ? "missing" : "remarks",
    missing.length ? `Incomplete: ${counted(missing.length, "input")} missing` : "Remarks",
    shards.length > 0 && `Unfinished shards: ${shards.join(", ")}. Run the batch again with --resume.`,
    findingsList(remarks.map((text) => ({ text }))),
    rows.length > 0 && dataTable({ rows, screenful: 5,
      columns: [textColumn("input", "input"), countColumn("shard", "shard"), textColumn("reason", "reason")] }));
}

function opsSection({ ops, op_count, ranks_without_ops: absent }) {
  const remark = [absent && `This lacks ${absent}, where no ops were recorded.`,
    op_count > ops.length && `These are the top ${ops.length} of ${countText(op_count)}. The file job_ops.csv has all.`].filter(Boolean).join(" ");
  return ops.length > 0 && section("ops", absent ? "Ops of the ranks that have them" : "Ops of all ranks", remark || null, dataTable({
    screenful: 10,
    view: { sortedBy: "self_us" },
    rows: ops,
    columns: [...opColumns, textColumn("phase", "phase", (phase) => [swatch(phaseColour(phase)), phase]),
      countColumn("count", "calls"), timeColumn("self_us", "self time"), timeColumn("p50_us", "p50"),
      timeColumn("p99_us", "p99"), timeColumn("max_us", "max")],
  }));
}
