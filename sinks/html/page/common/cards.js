// What pages are made of: names, cards, tiles and legends.

const note = (...text) => el("p", { class: "note" }, text);

// A remark on what was folded or left out, from the sentences that apply.
function foldNote(...sentences) {
  const text = sentences.filter(Boolean).join(" ");
  return text ? el("p", { class: "note folded" }, text) : null;
}

// A name wraps, as names that are cut look alike. It keeps its own writing direction, and a path or a list of shapes
// breaks between its items.
const nameText = (name) => el("bdi", { class: "name" }, name.split(/(?<=[/;])(?![/;])/).map((item, i) => [i > 0 && el("wbr"), item]));

// A card. `remark` may be null.
const section = (id, title, remark, ...children) =>
  el("section", { id }, el("header", {}, el("h2", {}, title), remark && note(remark)), children);

// Cards that belong together: next to each other if the window is wide. Any may be false.
function sideBySide(...cards) {
  const shown = cards.filter(Boolean);
  return shown.length > 1 ? el("div", { class: "side-by-side" }, shown) : shown[0];
}

// Cards that share one side of sideBySide().
const stacked = (...cards) => cards.some(Boolean) && el("div", { class: "stacked" }, cards);

// Buttons that call `draw(view)` for [[view, title], ...]. The element's method show(view, ...more) acts as a button does.
function viewSwitch(views, firstView, draw) {
  const buttons = views.map(([view, title]) => el("button", { value: view, onclick: () => show(view) }, title));
  function show(view, ...more) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", views[i][0] === view));
    draw(view, ...more);
  }
  show(firstView);
  return Object.assign(el("div", { class: "controls views", hidden: views.length < 2 && "" }, buttons), { show });
}

// Headline figures: [[label, value, remark], ...], of which any may be false.
const tiles = (figures) =>
  el("div", { class: "tiles" }, figures.filter(Boolean).map(([label, value, remark]) =>
    el("div", { class: "tile" }, el("span", {}, label), el("strong", {}, value), remark && el("span", {}, remark))));

const findingsList = (findings) => el("ul", { class: "findings" }, findings.map(({ text, action }) => el("li", {}, text, action && ` ${action}.`)));

const phaseColour = (phase) => `var(--${phase}, var(--other))`;

// For the lines of a chart and the like, which are not phases.
function seriesColour(index) {
  const order = ["launch", "tiling", "memory", "compile", "copy", "shape", "communication", "wait", "other"];
  return phaseColour(order[index % order.length]);
}

const swatch = (colour) => el("span", { class: "swatch", style: { background: colour } });

// [[colour, label], ...]
const legend = (entries) =>
  el("div", { class: "legend" }, entries.map(([colour, label]) => el("span", {}, swatch(colour), label)));
