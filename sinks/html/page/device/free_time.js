// Why the device was free: by source line, and for one gap.
"use strict";

const causeKinds = {
  not_issued: ["not yet issued", "var(--compile)"],
  queued: ["queued", "var(--tiling)"],
  launched: ["launched", "var(--launch)"],
  unlinked: ["no known launch", "var(--other)"],
};
const blamesHost = (cause) => cause === "not_issued" || cause === "queued";
const deviceTitle = (device) => `${data.device_work.device_name} ${device}`;

// "5 µs from 1.2 ms"
const stretchText = (start, end) => `${timeText(end - start)} from ${instantText(start, (end - start) / 100)}`;

// A line leads to the longest of `gaps` that is mostly its doing, or else to its own longest stretch.
function sourceRow({ source, call, causes_us, start, end }, gaps, strip) {
  const segments = segmentsOf(causeKinds, causes_us);
  const [{ key: cause, name: causeName } = {}] = segments;
  const gap = gaps.find((other) => other.source === source && (source || (other.call === call && (call || other.cause === cause))));
  const naming = source ? { name: source, remark: call && !call.endsWith(source) && ["largest share in ", nameText(call)] }
    : call ? { name: call, remark: "no source line" }
      : { name: `(${causeName})`, remark: blamesHost(cause) ? "outside any call" : causeMeanings[cause] };
  const revealStretch = () => strip.reveal({ start, end, margin: 1, facts: [
    [source ? "Source line" : "Free time", el("strong", {}, nameText(naming.name))],
    ["Longest", `The device was free for ${stretchText(start, end)}.`],
    ["In all", timeText(timeOfSegments(segments))]] });
  return { ...naming, segments, onChoose: strip && (gap ? () => strip.revealGap(gap) : revealStretch) };
}

// Returns the section, and show(step), which keeps it to one step, or with null to none. `onAllSteps` answers its button for that.
function freeTimeView({ free, free_by_step, gaps, totals }, strip, onAllSteps) {
  if (Object.keys(free.causes_us).length === 0) return null;
  const body = el("div");
  function lines({ items, count, causes_us }, step) {
    const segments = segmentsOf(causeKinds, causes_us);
    const whole = timeOfSegments(segments);
    const subject = step || totals.devices === 1 ? "the device was free" : `the ${totals.devices} devices were free, summed`;
    const outsideSteps = step || picksSpans ? 0 : whole - totals.free_us;
    const rows = items.map((source) => sourceRow(source, step ? gapsIn(step, gaps.items) : gaps.items, strip));
    return [
      note(`What the host was doing in the ${timeText(whole)} that ${subject}${step ? ` in ${step.name}` : ""}.`,
        outsideSteps > 1e-3 && ` ${timeText(outsideSteps)} of it is outside the steps.`,
        strip && " Choose a line to see it in the timeline."),
      barList({ rows, whole, count, noun: "line", screenful: 6, beyond: step ? `--step ${step.number} gives all` : "free_time.csv has all" }),
      segmentsLegend(segments),
      glossary(segments.map(({ key, name }) => [name, causeMeanings[key]])),
    ];
  }
  function show(step) {
    const ofStep = step && free_by_step.items.find(({ device, step: number }) => device === step.device && number === step.number);
    fill(body,
      step && el("div", { class: "controls picked" },
        el("span", {}, "Only ", el("strong", {}, step.name)), el("button", { onclick: onAllSteps }, "Show all steps")),
      !step ? lines(free)
        : ofStep?.count > 0 ? lines(ofStep, step)
          : note(step.segments.some(({ key }) => key === "free")
            ? `This page lacks the lines of this step: run with --step ${step.number}.` : "The device was never free in this step."));
  }
  show(null);
  return { section: section("free", "Free time by source line", null, body), show };
}

// `thread` names the thread that launched the task.
function gapFacts(gap, thread) {
  const { start, end, launch } = gap;
  const at = (time) => instantText(time, (end - start) / 100);
  const blames = blamesHost(gap.cause);
  return [
    ["Gap", `${deviceTitle(gap.device)} was free for ${timeText(end - start)}, from ${at(start)}`],
    ["Cause", segmentsOf(causeKinds, gap.causes_us).map(({ key, name, colour, time }) =>
      el("div", {}, swatch(colour), `${timeText(time)} ${name}: ${causeMeanings[key]}`))],
    blames && ["Call", nameText(gap.call || "outside any call"), `, for ${timeText(gap.call_us)} of the gap`],
    blames && ["Source line", gap.source ? el("strong", {}, nameText(gap.source)) : "none is known"],
    ["Ended by", nameText(gap.task || "no task")],
    gap.launch_call && ["Launching call", nameText(gap.launch_call)],
    launch != null && ["Launched by", nameText(thread), `, at ${at(launch)}`],
  ];
}
