// What every page uses. Times are microseconds, as in --json. Text reaches the page only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// Control characters, and those that turn the writing direction, become escapes such as \x1b.
function printable(text) {
  return String(text).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) => {
    const code = c.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

// `children` may nest in arrays; null, undefined and false are left out.
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child instanceof Node ? child : printable(child));
  }
  return node;
}

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "tip") tooltip(node, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, printable(value));
  }
  return fill(node, children);
}

// el("p", {class: "note", style: {width: "5%"}, onclick: f, tip: () => ["title", "line"]}, "text", child)
const el = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Adds to the end of the page.
function show(...nodes) {
  document.querySelector("main").append(...nodes.flat().filter(Boolean));
}

const sum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const fraction = (part, whole) => (whole ? part / whole : 0);
const cssPercent = (share) => `${share * 100}%`;

// These four agree with core/text/text.hpp and core/model/catalog.hpp.
function timeText(micros) {
  const size = Math.abs(micros);
  if (size < 1) return `${Math.round(micros * 1e3)} ns`;
  if (size >= 1e9) return `${Math.round(micros / 1e6)} s`;
  const [scale, unit] = size < 1e3 ? [1, "µs"] : size < 1e6 ? [1e3, "ms"] : [1e6, "s"];
  return `${Number((micros / scale).toPrecision(4))} ${unit}`;
}
function percentText(share) {
  const size = Math.abs(share);
  const shown = size < 1 ? Math.sign(share) * Math.min(size, 0.999) : share; // nearly all must not read as all
  return `${(shown * 100).toFixed((size > 0 && size < 0.0995) || (size > 0.99 && size < 1) ? 1 : 0)}%`;
}
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const spokenName = (name) => name.replace(/^\[(.+)\]$/s, "$1") || "(nameless)";

const countFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });
const countText = (count) => countFormat.format(count);

// `linesAt(event)` gives the lines to show beside the pointer, the first in bold, or null for none.
const tooltipBox = document.body.appendChild(el("div", { class: "tooltip", role: "tooltip", hidden: "" }));
function tooltip(node, linesAt) {
  node.addEventListener("pointerleave", () => (tooltipBox.hidden = true));
  node.addEventListener("pointermove", (event) => {
    const lines = linesAt(event);
    tooltipBox.hidden = !lines;
    if (!lines) return;
    fill(tooltipBox, lines.filter(Boolean).map((line) => el("div", {}, line)));
    const place = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
    const view = document.documentElement;
    tooltipBox.style.left = "0";
    tooltipBox.style.top = place(event.clientY, tooltipBox.offsetHeight, view.clientHeight);
    tooltipBox.style.left = place(event.clientX, tooltipBox.offsetWidth, view.clientWidth);
  });
}

const note = (...text) => el("p", { class: "note" }, text);

// A name on one line that loses its middle when there is no room, as long names tend to differ at the end.
function tailKept(name) {
  const characters = [...name];
  const tail = characters.length > 20 ? characters.splice(-Math.min(16, characters.length - 12)) : [];
  return el("span", { class: "tail-kept" },
    el("span", { class: "clipped" }, characters.join("")), el("span", { class: "clipped" }, tail.join("")));
}

// A card. `remark` may be null.
const section = (id, title, remark, ...children) =>
  el("section", { id }, el("header", {}, el("h2", {}, title), remark && note(remark)), children);

// Headline figures: [[label, value, remark], ...]
const tiles = (figures) =>
  el("div", { class: "tiles" }, figures.map(([label, value, remark]) =>
    el("div", { class: "tile" }, el("span", {}, label), el("strong", {}, value), remark && el("span", {}, remark))));

const findingsList = (findings) => el("ul", { class: "findings" }, findings.map(({ text }) => el("li", {}, text)));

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

// `phases` is {compile: time, ...} in the next three.
function phaseShares(phases) {
  const whole = sum(Object.values(phases));
  return Object.entries(phases).filter(([, time]) => time > 0).map(([name, time]) => [name, time, time / whole]);
}

const phaseLegend = (phases) =>
  legend(phaseShares(phases).map(([name, , share]) => [phaseColour(name), `${name} ${percentText(share)}`]));

// Lines for a tooltip.
const phaseLines = (phases) =>
  phaseShares(phases).map(([name, time, share]) =>
    [swatch(phaseColour(name)), `${name} ${timeText(time)} (${percentText(share)})`]);

// A stacked bar that fills its parent if the phases add up to `full`.
const phaseBar = (phases, full) =>
  el("div", { class: "bar", style: { width: cssPercent(fraction(sum(Object.values(phases)), full)) } },
    phaseShares(phases).map(([name, , share]) =>
      el("span", { "data-phase": name, style: { width: cssPercent(share), background: phaseColour(name) } })));
