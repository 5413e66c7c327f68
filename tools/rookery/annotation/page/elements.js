// What all pages are made with. A string becomes a text node, so nothing is ever read as markup.

const MARKS = {
  "??": { name: "blunder", phrase: "is a blunder" },
  "?": { name: "mistake", phrase: "is a mistake" },
  "?!": { name: "inaccuracy", phrase: "is an inaccuracy" },
  "!": { name: "only", phrase: "is the only good move" },
};
const COUNTED_MARKS = ["??", "?", "?!"]; // in the order of the data's counts
const ROWS_AT_ONCE = 100;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  const namespace = document.getElementById("pieces").namespaceURI;
  return filled(document.createElementNS(namespace, tag), attributes, children);
}

function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

function readData(name) {
  return JSON.parse(document.getElementById(`data-${name}`).textContent);
}

function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

function percent(value) {
  return value === null ? "–" : `${value.toFixed(1)}%`;
}

// Ply 1 is White's first move.
function isWhites(ply) {
  return ply % 2 === 1;
}

function moveName(ply, san, mark = "") {
  return `${Math.ceil(ply / 2)}${isWhites(ply) ? "." : "..."}\u00a0${san}${mark}`;
}

function markedMove(ply, move) {
  return html("b", { class: MARKS[move.mark]?.name }, moveName(ply, move.san, move.mark));
}

function markCounts(counts) {
  return COUNTED_MARKS.map((mark, index) => {
    const { name } = MARKS[mark];
    const label = counted(counts[index], name, name === "inaccuracy" ? "inaccuracies" : undefined);
    return html("span", { class: `count ${counts[index] ? name : "faint"}` }, label);
  });
}

function card(title, ...children) {
  return html("section", { class: "card" }, title && html("h2", {}, title), children);
}

// A long list is made a part at a time, as the reader asks for more.
function searchableList(label, items, wordsOf, rowOf) {
  const [rows, status] = [html("div", { class: "rows" }), html("p", { role: "status" })];
  const more = button("Show more", () => extend()?.focus());
  const search = html("input", { type: "search", placeholder: label, "aria-label": label });
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  let found;
  function extend() {
    const added = found.slice(rows.children.length).slice(0, ROWS_AT_ONCE).map(rowOf);
    rows.append(...added);
    more.hidden = rows.children.length === found.length;
    status.textContent = `${rows.children.length} of ${found.length} shown`;
    return added[0];
  }
  search.oninput = () => {
    const words = plain(search.value).split(/\s+/);
    found = items.filter((item) => words.every((word) => plain(wordsOf(item)).includes(word)));
    fill(rows);
    extend();
  };
  search.oninput();
  return [search, rows, html("div", { class: "more faint" }, status, more)];
}
