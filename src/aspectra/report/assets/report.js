// The quotes behind each number, sorting, and arrow keys in tables.
// Users' text enters the page only as text nodes.
"use strict";

const PAGE = 30; // quotes shown at a time
const SHORT = 240; // a review up to this long is shown whole
const CONTEXT = 110; // characters kept on each side of a highlight, at most
const SENTENCE_END = /[.!?]+(?=\s)|[。！？\n]+/gu;
const SIDES = { negative: "Complaints", positive: "Praise" };

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children) node.append(child);
  return node;
}

// The data is read at the first click, so that a large report opens at once.
let data;
function load() {
  const [index, rows] = JSON.parse(byId("data").textContent);
  const reviews = rows.map(([row, outcome, rating, date, groups, parts, opinions]) => ({
    row, outcome, rating, date, groups, parts,
    opinions: opinions.map(([theme, polarity, confidence, a0, a1, e0, e1]) => ({
      theme: index.themes[theme], polarity, confidence, aspect: [a0, a1], expression: [e0, e1],
    })),
  }));
  return { ...index, reviews };
}

// A selection has `count`, the true number of its reviews, and any of: `theme` (null for none),
// `polarity`, `rated`, `outcome`, and `groups`, the first and last group of `column` (null for
// periods), or with `outside` all other groups.
function select(selection) {
  const { theme, polarity, rated, outcome, groups, column, outside = false } = selection;
  const by = data.breakdowns.findIndex((breakdown) => breakdown.column === column);
  const outcomes = outcome ? [outcome] : rated ? Object.keys(data.outcomes) : ["opinions", "nothing_found"];
  const found = [];
  for (const review of data.reviews) {
    if (!outcomes.includes(review.outcome) || (rated && review.rating === null)) continue;
    const group = review.groups[by];
    if (groups && (group < 0 || (groups[0] <= group && group <= groups[1]) === outside)) continue;
    const opinions = review.opinions.filter(
      (o) => (theme === undefined || o.theme === theme) && (!polarity || o.polarity === polarity),
    );
    if (theme === undefined) found.push({ review, opinions, confidence: 0 });
    else if (opinions.length) {
      const confidence = opinions.reduce((best, o) => Math.max(best, o.confidence), 0);
      found.push({ review, opinions, confidence });
    }
  }
  return found.sort((a, b) => b.confidence - a.confidence);
}

function heading({ theme, polarity, rated, outcome, groups, column, outside }) {
  let what = outcome ? data.outcomes[outcome] : rated ? "Rated reviews" : "All reviews";
  if (theme !== undefined) what = (polarity ? `${SIDES[polarity]}: ` : "") + (theme ?? "In no theme");
  if (!groups) return what;
  const { labels } = data.breakdowns.find((breakdown) => breakdown.column === column);
  const [first, last] = groups.map((group) => labels[group]);
  if (column !== null) return `${what}, where ${column} is ${outside ? "not " : ""}${first}`;
  return `${what}, ${outside ? `before ${first}` : first === last ? first : `${first} to ${last}`}`;
}

// What is left of unmarked text: the end of the sentence before it, and the start of the next.
function trimmed(text, afterMark, beforeMark) {
  const ends = [...text.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length);
  const head = afterMark ? [...text.slice(0, ends[0])] : [];
  const tail = beforeMark ? [...text.slice(ends.at(-1) ?? 0)] : [];
  const start = head.length > CONTEXT ? head.slice(0, CONTEXT).join("").replace(/ \S{0,20}$/u, "") : head.join("");
  const end = tail.length > CONTEXT ? tail.slice(-CONTEXT).join("").replace(/^\S{0,20} /u, "") : tail.join("");
  if (start.length + end.length + 20 >= text.length) return text;
  return `${start.trimEnd()} … ${end.trimStart()}`;
}

function highlighted({ review, opinions }, whole) {
  const classes = review.parts.map(() => new Set());
  for (const opinion of opinions) {
    for (const role of ["aspect", "expression"]) {
      for (let part = opinion[role][0]; part < opinion[role][1]; part++) {
        classes[part].add(role).add(opinion.polarity ?? "neutral");
      }
    }
  }
  const nodes = [];
  let plain = "";
  const flush = (beforeMark) => {
    const afterMark = nodes.length > 0;
    nodes.push(whole || !(afterMark || beforeMark) ? plain : trimmed(plain, afterMark, beforeMark));
    plain = "";
  };
  review.parts.forEach((part, index) => {
    if (!classes[index].size) return void (plain += part);
    flush(true);
    nodes.push(element("mark", [...classes[index]].join(" "), part));
  });
  flush(false);
  const quote = element("blockquote", "");
  for (const node of nodes) quote.append(node);
  quote.dir = "auto";
  return quote;
}

function quoteItem(found, searching) {
  const { row, rating, date, groups, parts } = found.review;
  const text = parts.join("");
  const quote = highlighted(found, searching || text.length <= SHORT);
  const values = data.breakdowns.map(({ column, labels }, by) =>
    column === null || column === "rating" ? null : `${column}: ${labels[groups[by]]}`);
  const facts = [`Row ${row}`, rating === null ? null : `rating ${rating}`, date, ...values];
  const note = element("p", "note", facts.filter(Boolean).join(" · "));
  const item = element("li", "", quote, note);
  if (quote.textContent !== text) {
    const more = element("button", "figure", "Whole review");
    let whole = false;
    more.addEventListener("click", () => {
      whole = !whole;
      item.firstChild.replaceWith(highlighted(found, whole));
      more.textContent = whole ? "Excerpt" : "Whole review";
    });
    note.append(" · ", more);
  }
  return item;
}

const view = { selection: null, all: [], matching: [], searching: false };

function showMore() {
  const list = byId("quotes-list");
  const next = view.matching.slice(list.children.length, list.children.length + PAGE);
  list.append(...next.map((found) => quoteItem(found, view.searching)));
  byId("quotes-more").hidden = list.children.length === view.matching.length;
}

function search() {
  const words = folded(byId("quotes-search").value).split(/\s+/).filter(Boolean);
  view.searching = words.length > 0;
  view.matching = view.all.filter(({ review }) =>
    words.every((word) => (review.folded ??= folded(review.parts.join(""))).includes(word)));
  const { count, outcome } = view.selection;
  let status = counted(count, outcome ? "row" : "review");
  if (view.all.length < count) status = `a sample of ${number(view.all.length)} from ${status}`;
  if (view.searching) status = `${number(view.matching.length)} found in ${status}`;
  byId("quotes-count").textContent = status[0].toUpperCase() + status.slice(1);
  byId("quotes-list").replaceChildren();
  byId("quotes").scrollTop = 0;
  showMore();
}

function openQuotes(button) {
  data ??= load();
  view.selection = JSON.parse(button.dataset.quotes);
  view.all = select(view.selection);
  byId("quotes-title").textContent = heading(view.selection);
  byId("quotes-search").value = "";
  byId("quotes").showModal();
  search();
  if (button.matches(".search")) byId("quotes-search").focus();
}

function sortBy(header) {
  const table = header.closest("table");
  const descending = header.getAttribute("aria-sort") !== "descending";
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const value = (row) => Number(row.cells[header.cellIndex].dataset.value) * (descending ? -1 : 1);
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort((a, b) => value(a) - value(b)));
}

function showMoreThemes(button) {
  const section = button.closest("section");
  section.querySelectorAll("tr[hidden]").forEach((row) => (row.hidden = false));
  section.querySelector(".scroll").focus({ preventScroll: true });
  button.remove();
}

// A table of hundreds of numbers is one stop for Tab; the arrow keys move inside it.
function arrowKeys(table) {
  const steps = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  const figures = [...table.querySelectorAll(".figure")];
  const stopAt = (stop) => figures.forEach((figure) => (figure.tabIndex = figure === stop ? 0 : -1));
  stopAt(figures[0]);
  table.addEventListener("keydown", (event) => {
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    const [down, across] = steps[event.key];
    const cell = event.target.closest("td");
    let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
    while (table.rows[(row += down)] && table.rows[0].cells[(column += across)]) {
      const next = table.rows[row].cells[column]?.querySelector(".figure");
      if (!next || table.rows[row].hidden) continue;
      stopAt(next);
      next.focus();
      break;
    }
    event.preventDefault();
  });
}

document.addEventListener("click", ({ target, clientX }) => {
  if (target.matches("[data-quotes]")) openQuotes(target);
  else if (target.closest(".sortable thead button")) sortBy(target.closest("th"));
  else if (target.matches(".more-themes")) showMoreThemes(target);
  else if (target.matches("dialog") && clientX < target.getBoundingClientRect().left) target.close();
});
byId("quotes-search").addEventListener("input", search);
byId("quotes-more").addEventListener("click", showMore);
document.querySelectorAll(".grid").forEach(arrowKeys);
// On a narrow screen, begin at the latest period.
document.querySelectorAll(".periods").forEach((table) => table.parentElement.scrollTo(table.scrollWidth, 0));
