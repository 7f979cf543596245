// A pipeline's stages.
"use strict";

const stageKinds = {
  computing_us: ["computing", "var(--compute)"],
  bubble_us: ["bubble: waiting for another stage", "var(--wait)"],
  rest_us: ["other communication", "var(--communication)"],
  free_us: ["free", "var(--other)"],
};

// "ranks 0-3, 8"
function ranksText(ranks) {
  const runs = [];
  for (const rank of ranks) {
    if (runs.at(-1)?.[1] === rank - 1) runs.at(-1)[1] = rank;
    else runs.push([rank, rank]);
  }
  const text = runs.slice(0, 8).map(([first, last]) => (first < last ? `${first}-${last}` : first)).join(", ");
  return `rank${ranks.length > 1 ? "s" : ""} ${text}${runs.length > 8 ? ", …" : ""}`;
}

function stagesSection({ stages, late_ranks }, tables) {
  if (stages.length === 0) return null;
  tables.take("stages");
  function segments(stage) {
    const ranks = late_ranks.filter((rank) => rank.stage === stage.stage);
    const communication = fraction(sum(ranks.map(({ communication_us }) => communication_us)), ranks.length);
    return segmentsOf(stageKinds, { ...stage, rest_us: communication - stage.bubble_us });
  }
  const rows = stages.map((stage) => ({ name: `stage ${stage.stage}`, segments: segments(stage),
    remark: [ranksText(stage.ranks), el("br"), `computing ${timeText(stage.computing_us)}, bubble ${timeText(stage.bubble_us)}`] }));
  return section("stages", "Pipeline stages", "Means over each stage's ranks.",
    barList({ rows, screenful: rows.length }), legend(Object.values(stageKinds).map(([name, colour]) => [colour, name])));
}
