// A pipeline's stages.
"use strict";

const stageKinds = {
  computing_us: ["computing", "var(--compute)"],
  bubble_us: ["bubble: waiting for another stage", "var(--wait)"],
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

function stagesSection({ stages = [] }, tables) {
  if (stages.length === 0) return null;
  tables.take("stages");
  const rows = stages.map((stage) => ({ name: `stage ${stage.stage}`, segments: segmentsOf(stageKinds, stage),
    remark: [ranksText(stage.ranks), el("br"), `computing ${timeText(stage.computing_us)}, bubble ${timeText(stage.bubble_us)}`] }));
  return section("stages", "Pipeline stages", "Means over each stage's ranks. Transfers and collectives are not drawn.",
    barList({ rows, screenful: rows.length }), legend(Object.values(stageKinds).map(([name, colour]) => [colour, name])));
}
