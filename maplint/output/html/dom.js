// Builds elements. Strings only ever become text nodes, so nothing in a source can become markup.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function put(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const code = (text) => html("code", {}, text);
const dim = (text) => html("span", { class: "dim" }, text);
const linkButton = (text, onclick) => html("button", { type: "button", class: "link", onclick }, text);

/** A sentence that quotes source text in backticks. */
const sentence = (text) => text.split("`").map((part, index) => (index % 2 ? code(part) : part));
const badge = (kind, text = kind) => html("span", { class: `badge ${kind}` }, text);
const note = (text) => html("p", { class: "dim" }, sentence(text));
const section = (title, ...content) => [html("h3", {}, title), content];
const plural = (count, noun, many = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : many}`;
const percent = (part) => (!part ? "0%" : part < 0.001 ? "<0.1%" : `${(100 * part).toFixed(part < 0.1 ? 1 : 0)}%`);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const range = (count) => Array.from({ length: count }, (_, index) => index);

/** The index of the first item in view, and the one after the last, with a few to spare. */
function inView(scroller, height, count) {
  const first = Math.max(0, Math.floor(scroller.scrollTop / height) - 10);
  return [first, Math.min(count, first + Math.ceil(scroller.clientHeight / height) + 20)];
}
