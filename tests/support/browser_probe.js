// What a script of in_browser() can call. Those marked async use the browser's real keyboard, mouse or window.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const cells = (selector) => all(selector).map((row) => [...row.children].map((cell) => cell.textContent));
const withText = (selector, start) => all(selector).find((node) => node.textContent.startsWith(start));
const focused = () => document.activeElement.getAttribute("aria-label") ?? document.activeElement.textContent;
const tipLines = () => texts(".tooltip:not([hidden]) > *");
const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

function type(selector, text) {
  one(selector).value = text;
  one(selector).dispatchEvent(new Event("input"));
}

// Gives the tooltip's lines.
function hover(node, across = 0.5) {
  const box = node.getBoundingClientRect();
  node.dispatchEvent(new PointerEvent("pointermove", { clientX: box.x + box.width * across, clientY: box.y + box.height / 2 }));
  return tipLines();
}

async function press(...keys) {
  for (const key of keys) await pressKey(key);
  await nextFrame();
}

// Presses Tab until the focus is on a match.
async function tabTo(selector) {
  for (let presses = 0; presses < 80; ++presses) {
    await pressKey("Tab");
    if (document.activeElement.matches(selector)) return nextFrame();
  }
  throw new Error(`Tab does not reach ${selector}`);
}

// Moves the mouse to a place in `node`, each way from 0 to 1.
async function pointAt(node, across = 0.5, down = 0.5) {
  node.scrollIntoView({ block: "nearest" });
  await nextFrame();
  const box = node.getBoundingClientRect();
  await useMouse("move", Math.round(box.x + box.width * across), Math.round(box.y + box.height * down));
  await nextFrame();
}

async function clickAt(node, across, down) {
  await pointAt(node, across, down);
  await useMouse("down");
  await useMouse("up");
  await nextFrame();
}

async function resize(width) {
  await setWidth(width);
  while (innerWidth !== width) await nextFrame();
  await nextFrame();
}

// What sticks out of the window or its tile, and labels of an axis that run into each other, at each width.
async function layoutFaults(widths = [400, 640, 1280]) {
  const faults = [];
  for (const width of widths) {
    await resize(width);
    for (const node of all("html, section, .tile, .name")) {
      if (node.scrollWidth > node.clientWidth + 1 && node.clientWidth > 0) faults.push(`${width}: ${node.textContent.slice(0, 60)}`);
    }
    for (const axis of all(".axis, .rank-axis")) {
      const boxes = [...axis.children].map((label) => label.getBoundingClientRect()).filter((box) => box.width > 0);
      if (boxes.some((box, i) => i > 0 && box.left < boxes[i - 1].right)) faults.push(`${width}: axis ${axis.textContent}`);
    }
  }
  return faults;
}

// What axe-core finds.
async function accessibilityFaults() {
  if (!window.axe) await loadAxe();
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}
