// Changes as bars on either side of zero.

// Bars to the right for more time and to the left for less. `rows` is [{name, remark?, change, isDetail?}].
function movements(rows) {
  const left = largest(rows.map(({ change }) => -change));
  const across = (time) => cssPercent(fraction(time, left + largest(rows.map(({ change }) => change))));
  const list = el("div", { class: "movements" }, rows.map(({ name, remark, change, isDetail }) =>
    el("div", { class: isDetail ? "movement detail" : "movement" },
      el("span", {}, name, remark && el("span", { class: "note" }, remark)),
      el("span", { class: "number" }, signedTime(change)),
      el("div", { class: "scale" }, el("div", { class: change > 0 ? "slower" : "faster",
        style: { left: across(left + Math.min(0, change)), width: across(Math.abs(change)) } })))));
  list.style.setProperty("--zero", across(left));
  return list;
}
