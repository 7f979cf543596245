// The longest collectives, as transfer and wait.
"use strict";

const collectiveKinds = {
  transfer: ["transfer", "var(--communication)"],
  wait: ["wait", "var(--wait)"],
  unsplit: ["transfer or wait", "var(--other)"],
};

function collectiveRow({ name, step, device, start, duration, transfer, bytes, waited_for }, namesDevice, strip) {
  const segments = segmentsOf(collectiveKinds, transfer == null ? { unsplit: duration } : { transfer, wait: duration - transfer });
  const remark = [namesDevice && deviceTitle(device), step && `step ${step}`,
    waited_for != null && `longest wait for rank ${waited_for} of its group`].filter(Boolean).join(", ");
  const moved = bytes > 0 && `${bytesText(bytes)} moved`;
  const reveal = () => strip.reveal({ start, end: start + duration, facts: [
    ["Collective", el("strong", {}, nameText(name)), remark && el("div", {}, remark)],
    ["Time", stretchText(start, start + duration), [...segmentLines(segments), moved].map((line) => el("div", {}, line))]] });
  return { name, remark, segments, lines: [moved], onChoose: strip && reveal };
}

function collectivesSection({ collectives, totals, level }, strip) {
  if (collectives.count === 0) return null;
  const segments = segmentsOf(collectiveKinds, collectives.times_us);
  const whole = timeOfSegments(segments);
  return section("collectives", "Collectives",
    `The longest calls. Shares are of the sum of all their durations, ${timeText(whole)}, which computing may overlap.`,
    barList({ rows: collectives.items.map((call) => collectiveRow(call, totals.devices > 1, strip)), whole, count: collectives.count,
      noun: "call", screenful: 6, beyond: strip ? "collectives.csv has all" : "--reporter=spans lists all" }),
    segmentsLegend(segments),
    foldNote(collectives.times_us.unsplit > 0 && (!strip || level === "Level0"
      ? "Telling transfer from wait needs a timeline of Level1 or above." : "The capture does not tell transfer from wait for the grey calls.")));
}
