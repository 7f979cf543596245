// The verdict, the headline figures, and the ops with the most self time.
"use strict";

const { ranking } = data;
const selfTime = sum(Object.values(ranking.phases_us));
const shareBase = data.filter ? "the self time that the filter kept" : "all self time";

const picksSpans = ranking.selected_share != null;
const wallRemark = data.filter ? "of what the filter kept" : "first start to last end";

// [[what, time]] as tiles, which say so if they are sums over `count` of `noun`. Shares are of `whole`.
function shareTiles(times, count, noun, whole) {
  const share = (time) => whole > 0 && `${percentText(time / whole)} of ${count > 1 ? `these ${noun}s' time` : "wall time"}`;
  return times.map(([what, time]) => [count > 1 ? `${what}, sum of ${counted(count, noun)}` : what, timeText(time),
    picksSpans ? "in the spans that the filter kept" : share(time)]);
}

// The sums of the steps, of which a capture's verdict is made too. A step holds the free time after its last task.
function captureTiles({ totals: { devices, span_us, computing_us, communication_us, free_us }, steps }) {
  const remark = !data.filter && steps.items[0]?.rows[0][0] ? "in its steps" : wallRemark;
  const times = [["Device computing", computing_us], communication_us > 0 && ["Communication that nothing overlaps", communication_us],
    ["Device free", free_us]];
  return tiles([[devices > 1 ? `Wall time, sum of ${devices} devices` : "Wall time on the device", timeText(span_us), remark],
    ...shareTiles(times.filter(Boolean), devices, "device", span_us)]);
}

// A device's streams run at once, so these are unions over them.
const deviceTiles = ({ wall_us, device_busy_us, device_free_us }) =>
  shareTiles([["Device computing", device_busy_us], ...(picksSpans ? [] : [["Device free", device_free_us]])],
    data.devices, "device", data.devices === 1 ? wall_us : 0);

const hostTiles = ({ busy_us, waiting_us, idle_us, tracks }) =>
  shareTiles([["Host busy", busy_us], ["Waiting", waiting_us], ...(picksSpans ? [] : [["Idle", idle_us]])],
    tracks, "thread", busy_us + waiting_us + idle_us);

const verdictLines = ({ text, lines }, i) => [
  el("p", { class: i === 0 ? "verdict" : "verdict further" }, text),
  lines.length > 0 && el("ul", { class: "verdict-lines" }, lines.map(({ time_us, text: meaning, is_detail }) =>
    el("li", { class: is_detail && "detail" }, el("strong", { class: "number" }, timeText(time_us)), nameText(meaning))))];

// The model's verdicts stand where the terminal has them.
function verdictSection(verdict, structure) {
  const verdicts = structure?.leads_verdict && structure.verdicts.length > 0
    ? [...structure.verdicts, { ...verdict, text: `in all, ${verdict.text}` }] : [verdict, ...structure?.verdicts ?? []];
  return section("verdict", "Verdict", null, verdicts.map(verdictLines));
}

const rankingTiles = () =>
  tiles([
    [data.about_device ? "Wall time on the device" : "Wall time", timeText(ranking.wall_us), wallRemark],
    ...(ranking.device_busy_us == null ? hostTiles(ranking) : deviceTiles(ranking)),
    ranking.other_side_us > 0 &&
      [`${data.about_device ? "Host" : "Device"} spans, summed`, timeText(ranking.other_side_us), "not in the ranking"],
  ]);

const headlineTiles = (work) => (work?.totals.devices > 0 && !picksSpans ? captureTiles(work) : rankingTiles());

function ownersSection(pickOp) {
  const rows = ranking.owners.map(({ op, self_us, spans, phases_us }) => ({
    name: spokenName(op), segments: phaseSegments(phases_us), lines: [`${timeText(self_us)} in ${counted(spans, "span")}`],
    onChoose: () => pickOp(spokenName(op)) }));
  const meaning = data.about_device ? "Kernels that run at once each count in full." : "Every instant counts once, for the innermost span.";
  const selection = ranking.selected_share == null ? "" : `, which is ${percentText(ranking.selected_share)} of all`;
  return section("owners", "Self time by op and phase",
    `${meaning} Shares are of ${shareBase}, ${timeText(selfTime)}${selection}. Choose an op to see its rows in the table.`,
    barList({ rows, whole: selfTime, count: ranking.owner_count, noun: "op", beyond: "“Ops and events” has more" }),
    segmentsLegend(phaseSegments(ranking.phases_us)));
}
