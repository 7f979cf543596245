// Why the device was idle in a gap.

const causeKinds = {
  not_issued: ["not yet issued", "var(--compile)"],
  queued: ["queued", "var(--tiling)"],
  launched: ["launched", "var(--launch)"],
  unlinked: ["no known launch", "var(--other)"],
};
const deviceTitle = (device) => `${data.device_work.device_name} ${device}`;

// "5 µs from 1.2 ms"
const stretchText = (start, end) => `${timeText(end - start)} from ${instantText(start, (end - start) / 100)}`;

// `thread` names the thread that launched the task.
function gapFacts(gap, thread) {
  const { start, end, launch } = gap;
  const at = (time) => instantText(time, (end - start) / 100);
  const blamesHost = gap.cause === "not_issued" || gap.cause === "queued";
  return [
    ["Gap", `${deviceTitle(gap.device)} was idle for ${timeText(end - start)}, from ${at(start)}`],
    ["Cause", segmentsOf(causeKinds, gap.causes_us).map(({ key, name, colour, time }) =>
      el("div", {}, swatch(colour), `${timeText(time)} ${name}: ${causeMeanings[key]}`))],
    blamesHost && ["Call", nameText(gap.call || "outside any call"), `, for ${timeText(gap.call_us)} of the gap`],
    blamesHost && [gap.cause === "queued" ? "Source line of the queued op" : "Source line",
      gap.source ? el("strong", {}, nameText(gap.source)) : "none is known"],
    ["Ended by", nameText(gap.task || "no task")],
    gap.launch_call && ["Launching call", nameText(gap.launch_call)],
    launch != null && ["Launched by", nameText(thread), `, at ${at(launch)}`],
  ];
}
