// The card beside the timeline, which tells of what was chosen last: a gap, or a stretch such as a step.

// A list of [term, description], of which any may be false.
const facts = (entries) =>
  el("dl", { class: "facts" }, entries.filter(Boolean).map(([term, ...description]) => [el("dt", {}, term), el("dd", {}, description)]));

// Those of a step or an iteration.
const gapsIn = ({ device, start, end }, gaps) =>
  gaps.filter((gap) => (device == null || gap.device === device) && gap.start >= start && gap.start < end);

// `gaps` come the longest first. `threadOf(gap)` names its launching thread, and the last two answer the buttons.
function stripCard(gaps, threadOf, zoomToGap, fitGap) {
  const [lead, details] = [el("div", { class: "chosen", role: "status" }), el("div", { role: "status" })];
  const place = el("p", { class: "note gap-place" });
  let chosen = null;
  let period = null; // the step or iteration whose gaps the buttons go through

  const candidates = () => (period ? gapsIn(period, gaps) : gaps);
  const move = (step) => () => zoomToGap(candidates()[clamp(candidates().indexOf(chosen) + step, 0, candidates().length - 1)]);
  const zoom = el("button", { onclick: move(0) }, "Zoom to the gap");

  return {
    element: el("div", { class: "gap" },
      gaps.length > 0 && el("div", { class: "controls" }, zoom,
        el("button", { onclick: move(-1) }, "Longer"), el("button", { onclick: move(1) }, "Shorter")),
      lead, place, details),
    // `within` is the period to keep to from now on, and `reason` the facts of what led to the gap.
    showGap(gap, { within = period, reason } = {}) {
      chosen = gap;
      period = within && gapsIn(within, [gap]).length > 0 ? within : null;
      zoom.disabled = false;
      // In a view that holds a launch from long before, the gap is only a line.
      const isLaunchFar = gap.launch != null && gap.start - gap.launch > 5 * (gap.end - gap.start);
      fill(lead, reason && facts(reason));
      fill(details, facts(gapFacts(gap, threadOf(gap))),
        isLaunchFar && el("div", { class: "controls" }, el("button", { class: "link", onclick: () => fitGap(gap) }, "Zoom to it without its launch")));
      fill(place, `gap ${candidates().indexOf(gap) + 1} of ${countText(candidates().length)} by length`, period && ` in ${period.name}`);
    },
    showFacts(entries) {
      chosen = period = null;
      zoom.disabled = true;
      fill(lead, facts(entries));
      fill(details);
      fill(place);
    },
  };
}
