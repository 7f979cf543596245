// Makes the page's elements. Text reaches the page only as text nodes.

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

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "tip") tooltip(node, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, printable(value));
  }
  return node;
}

// el("p", {class: "note", style: {width: "5%"}, onclick: f, tip: () => ["title", "line"]}, "text", child)
const el = (tag, attributes = {}, ...children) => fill(setAttributes(document.createElement(tag), attributes), children);
const svg = (tag, attributes = {}, ...children) =>
  fill(setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

// `actions` is {key: function}. Keys with Alt, Ctrl or Meta stay the browser's.
function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  });
  return node;
}

// Adds to the end of the page.
function show(...nodes) {
  document.querySelector("main").append(...nodes.flat(Infinity).filter(Boolean));
}
