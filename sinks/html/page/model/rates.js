// Each shape's TFLOPS against the peak.
"use strict";

const tflopsText = (tflops) => `${countText(Number(tflops.toPrecision(3)))} TFLOPS`;

function ratesSection({ rates }) {
  if (rates.items.length === 0) return null;
  const full = largest(rates.items.flatMap(({ tflops, peak }) => [tflops, peak ?? 0]));
  const peaks = [...new Set(rates.items.filter(({ peak }) => peak).map(({ peak }) => tflopsText(peak)))];
  const list = el("div", { class: "bars" });
  let shown = 6;
  const more = el("button", { onclick: showMore }, "Show more");

  function row({ type, shapes, data_type, family, count, time, tflops, gb_per_s, peak }) {
    const tip = () => [nameText(type), nameText(shapes), data_type, `${timeText(time)} in ${counted(count, "call")}`,
      `${tflopsText(tflops)}${peak ? ` of a peak of ${tflopsText(peak)}` : ""}`, gb_per_s && `${numberText(gb_per_s)} GB/s of inputs and outputs`];
    return el("div", { class: "bar-row", tip },
      el("span", { tabindex: 0 }, nameText(shortType(type)), `, ${timeText(time)}`, el("span", { class: "note" }, shapesText(shapes))),
      el("span", { class: "number" }, tflopsText(tflops)), el("span", { class: "number note" }, peak && percentText(tflops / peak)),
      el("div", { class: "rate" }, peak && el("div", { class: "peak", style: { width: cssPercent(peak / full) } }),
        el("div", { class: "bar", style: { width: cssPercent(fraction(tflops, full)), background: familyColours[family] } })));
  }
  function draw() {
    fill(list, rates.items.slice(0, shown).map(row));
    more.hidden = shown >= rates.items.length;
  }
  function showMore() {
    const firstNew = shown;
    shown *= 5;
    draw();
    list.children[firstNew].firstChild.focus();
  }

  draw();
  return section("rates", "TFLOPS by shape",
    `The shapes with the most time come first. ${peaks.length > 0 ? `The line is the peak${peaks.length > 1 ? " for each data type" : ""}: ${peaks.join(", ")}.`
      : "The capture does not tell the peak: give it with --peak-tflops."}`,
    list, el("div", { class: "controls" }, more), foldNote(leftOut(rates, "shape")));
}
