// Figures on demand, for the pointer and the keyboard alike.

const tooltipBox = el("div", { class: "tooltip", role: "tooltip", id: "tooltip", hidden: "" });
const cursorBox = el("div", { class: "cursor", hidden: "" });
document.querySelector("main").append(tooltipBox, cursorBox);
let tipTarget = null;
let followScroll = null; // set while the keyboard holds the tooltip

function hideTip() {
  tipTarget?.removeAttribute("aria-describedby");
  tipTarget = followScroll = null;
  tooltipBox.hidden = cursorBox.hidden = true;
}

// Shows `lines`, the first in bold, beside a point of the window. Null shows nothing.
function showTip(target, lines, x, y) {
  hideTip();
  if (!lines) return;
  tipTarget = target;
  target.setAttribute("aria-describedby", tooltipBox.id);
  fill(tooltipBox, lines.filter(Boolean).map((line) => el("div", {}, line))).hidden = false;
  const place = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
  const view = document.documentElement;
  tooltipBox.style.left = "0";
  tooltipBox.style.top = place(y, tooltipBox.offsetHeight, view.clientHeight);
  tooltipBox.style.left = place(x, tooltipBox.offsetWidth, view.clientWidth);
}

// The same below `target`, at `across` from 0 to 1 of its width.
function showTipBelow(target, lines, across) {
  const box = target.getBoundingClientRect();
  if (box.bottom < 0 || box.top > innerHeight) hideTip();
  else showTip(target, lines, box.left + across * box.width, box.bottom - 10);
}

addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
addEventListener("scroll", () => (followScroll ?? hideTip)(), true);
addEventListener("focusout", hideTip);
new MutationObserver(() => tipTarget?.isConnected === false && hideTip())
  .observe(document.querySelector("main"), { childList: true, subtree: true });

// Calls `showByKeyboard` now, and again if the page scrolls, as it does to bring the focus into view.
function holdTip(showByKeyboard) {
  showByKeyboard();
  followScroll = () => holdTip(showByKeyboard);
}

// `linesOf()` is shown while the pointer is over `node`, or the keyboard's focus is in it.
function tooltip(node, linesOf) {
  // Scrolling to the focus can move a node from under a resting pointer, which must not hide the keyboard's tooltip.
  node.addEventListener("pointerleave", () => tipTarget === node && hideTip());
  node.addEventListener("pointermove", ({ clientX, clientY }) => showTip(node, linesOf(), clientX, clientY));
  node.addEventListener("focusin", ({ target }) =>
    target.matches(":focus-visible") && holdTip(() => showTipBelow(target, linesOf(), 0)));
}

// Lets a drawing of `count` equal columns be read by pointing, or with the arrow keys from column `start`.
// `linesAt(i)` gives a column's tooltip, and `onChoose(i)` answers a click or Enter.
function readable(node, { label, count, linesAt, onChoose, start = 0 }) {
  let at = start;
  function columnUnder({ clientX }) {
    const box = node.getBoundingClientRect();
    return clamp(Math.floor(((clientX - box.left) / box.width) * count), 0, count - 1);
  }
  function markColumn(i) {
    const { left, top, width, height } = node.getBoundingClientRect();
    Object.assign(cursorBox.style,
      { left: `${left + (i * width) / count}px`, top: `${top}px`, width: `${width / count}px`, height: `${height}px` });
    cursorBox.hidden = tooltipBox.hidden;
  }
  function moveTo(i) {
    at = clamp(i, 0, count - 1);
    const lines = linesAt(at);
    node.setAttribute("aria-valuenow", at);
    node.setAttribute("aria-valuetext", lines.filter(Boolean).map((line) => el("p", {}, line).textContent).join("; "));
    holdTip(() => {
      showTipBelow(node, lines, (at + 0.5) / count);
      markColumn(at);
    });
  }
  const leap = Math.ceil(count / 10);
  onKeys(node, {
    ArrowLeft: () => moveTo(at - 1), ArrowRight: () => moveTo(at + 1),
    PageUp: () => moveTo(at - leap), PageDown: () => moveTo(at + leap),
    Home: () => moveTo(0), End: () => moveTo(count - 1),
    Enter: () => onChoose?.(at),
  });
  return setAttributes(node, {
    tabindex: 0, role: "slider", "aria-label": label, "aria-valuemin": 0, "aria-valuemax": count - 1, "aria-valuenow": at,
    onfocus: () => node.matches(":focus-visible") && moveTo(at),
    onclick: (event) => onChoose?.(at = columnUnder(event)),
    onpointerleave: hideTip,
    onpointermove(event) {
      showTip(node, linesAt(columnUnder(event)), event.clientX, event.clientY);
      markColumn(columnUnder(event));
    },
  });
}
