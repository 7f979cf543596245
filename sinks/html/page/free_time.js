// Why the device was free: by source line, and for one gap.
"use strict";

const causeKinds = {
  not_issued: ["not yet issued", "var(--compile)"],
  queued: ["queued", "var(--tiling)"],
  launched: ["launched", "var(--launch)"],
  unlinked: ["no known launch", "var(--other)"],
};
const causeMeanings = {
  not_issued: "the program had not asked for the task yet",
  queued: "the task waited in torch_npu's queue",
  launched: "the task was on its way, or behind a copy or an event",
  unlinked: "the capture does not say what launched the task",
};
const blamesHost = (cause) => cause === "not_issued" || cause === "queued";

function sourceRow({ source, call, causes_us }, gaps, strip) {
  const parts = partsOf(causeKinds, causes_us);
  const [{ key: cause, name: causeName } = {}] = parts;
  const gap = gaps.find((other) => other.source === source && (source || (other.call === call && (call || other.cause === cause))));
  const naming = source ? { name: source, remark: call && ["largest part in ", nameText(call)] }
    : call ? { name: call, remark: "no source line" }
      : { name: `(${causeName})`, remark: blamesHost(cause) ? "outside any call" : causeMeanings[cause] };
  return { ...naming, parts, onChoose: strip && gap && (() => strip.revealGap(gap)) };
}

function freeSection({ free, gaps, steps }, strip) {
  const parts = partsOf(causeKinds, free.causes_us);
  if (parts.length === 0) return null;
  const whole = timeOfParts(parts);
  return section("free", "Free time by source line",
    `What the host was doing in the ${timeText(whole)} that ${steps.count > 1 ? `the ${steps.count} devices were free, summed` : "the device was free"}. ` +
      "Choose a line to see the longest gap in which it has the largest part.",
    barList({ rows: free.items.map((source) => sourceRow(source, gaps.items, strip)), whole, count: free.count, noun: "line",
      beyond: "free_time.csv has all" }),
    partsLegend(parts));
}

// A list of [term, description], of which any may be false.
const facts = (entries) =>
  el("dl", { class: "facts" }, entries.filter(Boolean).map(([term, ...description]) => [el("dt", {}, term), el("dd", {}, description)]));

// `thread` names the thread that launched the task.
function gapFacts(gap, thread) {
  const { start, end, launch } = gap;
  const at = (time) => instantText(time, (end - start) / 100);
  const blames = blamesHost(gap.cause);
  return facts([
    ["Gap", `NPU ${gap.device} was free for ${timeText(end - start)}, from ${at(start)}`],
    ["Cause", partsOf(causeKinds, gap.causes_us).map(({ key, name, colour, time }) =>
      el("div", {}, swatch(colour), `${timeText(time)} ${name}: ${causeMeanings[key]}`))],
    blames && ["Call", nameText(gap.call || "outside any call"), `, for ${timeText(gap.part_us)} of the gap`],
    blames && ["Source line", gap.source ? el("strong", {}, nameText(gap.source)) : "none is known"],
    ["Ended by", nameText(gap.task || "no task"), launch != null && [`, launched at ${at(launch)} by `, nameText(thread)]],
  ]);
}
