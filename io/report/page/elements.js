// Elements and the text in them. Strings only ever become text nodes, so no name is markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter((child) => child !== null));
  return node;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const whole = (value) => value.toLocaleString("en-US");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

const toUnits = { maximumFractionDigits: 0 };
const toFiveDigits = { maximumSignificantDigits: 5 };

// JSON has null for a statistic that is not a number.
function number(value) {
  if (value === null) return "";
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(3);
  return value.toLocaleString("en-US", size >= 1e4 ? toUnits : toFiveDigits);
}

const indices = (list) => [...list.keys()];
const extentOf = (values) => [Math.min(...values), Math.max(...values)];
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

function panel(title, caption, wide, ...content) {
  const heading = [html("h2", {}, title), html("p", {}, caption)];
  return html("section", { class: wide ? "wide" : "" }, ...heading, ...content);
}

const swatch = (colour, text) =>
  html("span", {}, html("i", { class: "swatch", style: `background: ${colour}` }), text);

// `focus` gets the position of the row under the pointer, and null when it leaves.
function table(titles, rows, focus) {
  const line = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => line("td", cells)));
  body.onpointerover = (event) => focus(event.target.closest("tr")?.sectionRowIndex ?? null);
  body.onpointerleave = () => focus(null);
  const head = html("thead", {}, line("th", titles));
  return html("div", { class: "scroll" }, html("table", {}, head, body));
}

// Says what a bounded list leaves out.
const shownOf = (shown, count, noun) =>
  shown < count ? ` Shown: ${whole(shown)} of ${counted(count, noun)}.` : "";

const tip = html("div", { id: "tip", hidden: "" });

function showTip(event, text) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}
