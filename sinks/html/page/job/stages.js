// A pipeline's stages.
"use strict";

const stageParts = {
  computing_us: ["computing", "var(--compute)"],
  exchange_us: ["exchanges", "var(--copy)"],
  bubble_us: ["bubble: waiting for another stage", "var(--tiling)"],
  waiting_us: ["waiting", "var(--wait)"],
  communication_us: ["other communication", "var(--communication)"],
  idle_us: ["idle", "var(--other)"],
  stall_us: ["stalls", "var(--compile)"],
};

function stagesSection(tables) {
  const stages = rowsOf(tables.take("breakdown") ?? { rows: { items: [] } });
  const rows = stages.map((stage) => ({ name: `stage ${stage.name}`, segments: segmentsOf(stageParts, stage),
    remark: `computing ${timeText(stage.computing_us)}, bubble ${timeText(stage.bubble_us)}` }));
  const used = Object.entries(stageParts).filter(([key]) => stages.some((stage) => stage[key] > 0));
  return rows.length > 0 && section("stages", "Pipeline stages", "Means over each stage's ranks.",
    barList({ rows, screenful: rows.length }), legend(used.map(([, [name, colour]]) => [colour, name])));
}
