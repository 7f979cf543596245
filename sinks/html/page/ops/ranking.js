// The verdict, the headline figures, and the ops with the most self time.

const { ranking } = data;
const selfTime = sum(Object.values(ranking.phases_us));
const shareBase = data.filter ? "the self time that the filter kept" : "all self time";

const picksSpans = ranking.selected_share != null;

// [[what, time]] as tiles, which say so if they are sums over `count` of `noun`. Shares are of `whole`.
function shareTiles(times, count, noun, whole) {
  const share = (time) => whole > 0 && `${percentText(time / whole)} of ${count > 1 ? `these ${noun}s' time` : "wall time"}`;
  return times.map(([what, time]) => [count > 1 ? `${what}, sum of ${counted(count, noun)}` : what, timeText(time),
    picksSpans ? "in the spans that the filter kept" : share(time)]);
}

// A device's streams run at once, so these are unions over them.
const deviceTiles = ({ wall_us, device_busy_us, device_free_us }) =>
  shareTiles([["Device computing", device_busy_us], ...(picksSpans ? [] : [["Device free", device_free_us]])],
    data.devices, "device", data.devices === 1 ? wall_us : 0);

const hostTiles = ({ busy_us, waiting_us, idle_us, tracks }) =>
  shareTiles([["Host busy", busy_us], ["Waiting", waiting_us], ...(picksSpans ? [] : [["Idle", idle_us]])],
    tracks, "thread", busy_us + waiting_us + idle_us);

const verdictSection = ({ text, lines }, title) =>
  section("verdict", title, null, el("p", { class: "verdict" }, text),
    lines.length > 0 && el("ul", { class: "verdict-lines" }, lines.map(({ time_us, text: meaning, is_detail }) =>
      el("li", { class: is_detail && "detail" }, el("strong", { class: "number" }, timeText(time_us)), nameText(meaning)))));

const rankingTiles = () =>
  tiles([
    [data.about_device ? "Wall time on the device" : "Wall time", timeText(ranking.wall_us), data.filter ? "of what the filter kept" : "first start to last end"],
    ...(ranking.device_busy_us == null ? hostTiles(ranking) : deviceTiles(ranking)),
    ranking.other_side_us > 0 &&
      [`${data.about_device ? "Host" : "Device"} spans, summed`, timeText(ranking.other_side_us), "not in the ranking"],
  ]);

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
