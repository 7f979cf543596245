// The longest collectives, as transfer and wait.
"use strict";

const collectiveKinds = {
  transfer: ["transfer", "var(--communication)"],
  wait: ["wait", "var(--wait)"],
  unsplit: ["transfer or wait", "var(--other)"],
};

function collectiveRow({ name, step, device, start, duration, transfer, bytes, waited_for }, namesDevice, strip) {
  const times = transfer == null ? { unsplit: duration } : { transfer, wait: duration - transfer };
  return {
    name,
    remark: [namesDevice && `NPU ${device}`, step && `step ${step}`,
      waited_for != null && `longest wait for rank ${waited_for} of its group`].filter(Boolean).join(", "),
    parts: partsOf(collectiveKinds, times),
    lines: [bytes > 0 && `${bytesText(bytes)} moved`],
    onChoose: strip && (() => strip.reveal(start, start + duration)),
  };
}

function collectivesSection({ collectives, steps }, strip) {
  if (collectives.count === 0) return null;
  const parts = partsOf(collectiveKinds, collectives.parts_us);
  const whole = timeOfParts(parts);
  return section("collectives", "Collectives",
    `The longest calls. Shares are of the sum of all their durations, ${timeText(whole)}, which computing may overlap.`,
    barList({ rows: collectives.items.map((call) => collectiveRow(call, steps.count > 1, strip)), whole, count: collectives.count,
      noun: "call", beyond: strip ? "collectives.csv has all" : "--reporter=spans lists all" }),
    partsLegend(parts),
    foldNote(collectives.parts_us.unsplit > 0 && "Telling transfer from wait needs a timeline of Level1 or above."));
}
