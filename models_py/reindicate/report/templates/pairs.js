"use strict";
// A screen of all outcomes: its heat map, its rankings, and the panels of pairs that have no page.

const DRUGS_AT_ONCE = 40;
// A ranking lists the first few of a pair's figures.
const RANKED_FIGURES = 3;
const heatMap = document.getElementById("heat-map");
let unpackedPairs;

const loadPairs = () =>
  (unpackedPairs ??= unpack("pairs/data").then((content) => {
    const data = JSON.parse(content.textContent);
    data.grid = data.outcomes.map(() => []);
    data.drug.forEach((drug, pair) => (data.grid[data.outcome[pair]][drug] = pair));
    return data;
  }));

function make(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const linkTo = (anchor, text, more = {}) => make("a", { href: `#${anchor}`, ...more }, text);
const lastPart = ([, anchor]) => anchor.split("/")[1];

function describe(data, pair) {
  const [drug, outcome] = [data.drugs[data.drug[pair]], data.outcomes[data.outcome[pair]]];
  const [verdict, label, reason] = data.reasons[data.reason[pair]];
  const anchor = data.trial[pair] || `pair/${lastPart(drug)}/${lastPart(outcome)}`;
  return { drug, outcome, verdict, label, reason, anchor };
}

const badge = ({ verdict, label }) => make("span", { class: `badge ${verdict}` }, label);

function pairPanel(data, pair) {
  const own = describe(data, pair);
  const { drug, outcome } = own;
  const facts = [
    ...data.figures.map(([title, values]) => [title, values[pair]]),
    ["Rank among this drug's diseases", linkTo(drug[1], `${data.rankForDrug[pair]} of ${data.outcomes.length}`)],
    ["Rank among this disease's drugs", linkTo(outcome[1], `${data.rankForOutcome[pair]} of ${data.drugs.length}`)],
  ];
  return [
    make("header", {}, make("h2", {}, `${drug[0]}: ${outcome[0]}`), badge(own)),
    make("p", { class: "note about" }, `${outcome[0]} · ${data.about}`),
    make("p", { class: `belief ${own.verdict}` }, own.reason),
    make("dl", { class: "facts" }, ...facts.map(([title, value]) =>
      make("div", {}, make("dt", {}, title), make("dd", {}, value)))),
  ];
}

function rankingPanel(data, title, pairs, ranks, other) {
  const figures = data.figures.slice(0, RANKED_FIGURES);
  const heading = (text, attributes) =>
    make("th", { scope: "col", ...attributes }, make("button", { class: "sort" }, text));
  const rows = pairs.sort((a, b) => ranks[a] - ranks[b]).map((pair) => {
    const own = describe(data, pair);
    return make("tr", {},
      make("td", { class: "number" }, `${ranks[pair]}`),
      make("td", { class: "name" }, linkTo(own.anchor, own[other][0])),
      make("td", {}, badge(own)),
      ...figures.map(([, values]) => make("td", { class: "number" }, values[pair])));
  });
  const head = make("tr", {},
    heading("Rank", { class: "number" }),
    heading(other === "drug" ? "Drug" : "Disease", { "data-searched": "" }),
    heading("Verdict", { "data-searched": "" }),
    ...figures.map(([text]) => heading(text, { class: "number" })));
  const box = make("input", { type: "search", placeholder: "Search", "aria-label": "Search" });
  return [
    make("header", {}, make("h2", {}, title)),
    make("p", { class: "note about" },
      `${data.about}, from the clearest benefit to the clearest harm. A rank is no finding: read the verdict.`),
    make("div", { class: "table" },
      make("p", { class: "tools" }, box, make("output", {}, `${rows.length} rows`)),
      make("div", { class: "scroll", tabindex: 0 },
        make("table", {}, make("thead", {}, head), make("tbody", {}, ...rows)))),
  ];
}

// The content of a pair's or a ranking's address, or null for any other.
async function drawnPanel(anchor) {
  if (!heatMap) return null;
  const data = await loadPairs();
  const [kind, first, second] = anchor.split("/");
  const find = (named, part) => named.findIndex((each) => lastPart(each) === part);
  const drug = find(data.drugs, first);
  const outcome = find(data.outcomes, kind === "drugs" ? first : second);
  const pairsWith = (column, wanted) => column.flatMap((each, pair) => (each === wanted ? [pair] : []));
  let nodes;
  if (kind === "outcomes" && drug >= 0) {
    const title = `Diseases for ${data.drugs[drug][0]}`;
    nodes = rankingPanel(data, title, pairsWith(data.drug, drug), data.rankForDrug, "outcome");
  } else if (kind === "drugs" && outcome >= 0) {
    const title = `Drugs for ${data.outcomes[outcome][0]}`;
    nodes = rankingPanel(data, title, pairsWith(data.outcome, outcome), data.rankForOutcome, "drug");
  } else if (["pair", "trial"].includes(kind) && data.grid[outcome]?.[drug] !== undefined) {
    nodes = pairPanel(data, data.grid[outcome][drug]);
  }
  if (!nodes) return null;
  const content = new DocumentFragment();
  content.append(...nodes);
  return content;
}

function drawHeatMap(data, page) {
  const matching = (name) => {
    const words = plain(heatMap.querySelector(`[name=${name}]`).value).split(/\s+/);
    return [...data[name].keys()].filter((at) => words.every((word) => plain(data[name][at][0]).includes(word)));
  };
  const [outcomes, allDrugs] = [matching("outcomes"), matching("drugs")];
  const start = page * DRUGS_AT_ONCE;
  const drugs = allDrugs.slice(start, start + DRUGS_AT_ONCE);
  const heading = (scope, [name, anchor]) => make("th", { scope }, linkTo(anchor, name, { title: name, tabindex: -1 }));
  const cell = (pair) => {
    if (pair === undefined) return make("td", {});
    const { drug, outcome, verdict, label, anchor } = describe(data, pair);
    const title = `${drug[0]}, ${outcome[0]}: ${label}. Risk ratio ${data.figures[1][1][pair]}`;
    const marks = { "data-shade": data.shade[pair], "data-verdict": verdict };
    return make("td", {}, linkTo(anchor, "", { title, "aria-label": title, tabindex: -1, ...marks }));
  };
  const grid = heatMap.querySelector("table");
  grid.replaceChildren(
    make("thead", {}, make("tr", {}, make("th", {}), ...drugs.map((drug) => heading("col", data.drugs[drug])))),
    make("tbody", {}, ...outcomes.map((outcome) =>
      make("tr", {}, heading("row", data.outcomes[outcome]), ...drugs.map((drug) => cell(data.grid[outcome][drug]))))),
  );
  grid.querySelector("td a")?.setAttribute("tabindex", 0);
  const [previous, next] = heatMap.querySelectorAll("[data-turn]");
  previous.hidden = next.hidden = allDrugs.length <= DRUGS_AT_ONCE;
  previous.disabled = !page;
  next.disabled = start + drugs.length >= allDrugs.length;
  heatMap.querySelector("output").value = drugs.length && outcomes.length
    ? `Diseases: ${outcomes.length}. Drugs: ${start + 1} to ${start + drugs.length} of ${allDrugs.length}. Strongest first.`
    : "Nothing matches";
}

// The map is one stop for the Tab key.
function moveInHeatMap(event) {
  const cell = event.target.closest("td, th");
  const { rows } = cell.closest("table");
  const [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  const [toRow, toColumn] = {
    ArrowUp: [row - 1, column], ArrowDown: [row + 1, column],
    ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
    PageUp: [Math.max(row - 10, 1), column], PageDown: [Math.min(row + 10, rows.length - 1), column],
    Home: [row, 1], End: [row, rows[0].cells.length - 1],
  }[event.key] ?? [];
  if (toRow === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const link = rows[toRow]?.cells[toColumn]?.querySelector("a");
  if (!link) return;
  cell.closest("table").querySelector('[tabindex="0"]').tabIndex = -1;
  link.tabIndex = 0;
  link.focus();
}

// The script that unpacks panels comes later in the page.
if (heatMap) addEventListener("DOMContentLoaded", async () => {
  const data = await loadPairs();
  let page = 0;
  heatMap.addEventListener("input", (event) => {
    event.stopPropagation();
    drawHeatMap(data, (page = 0));
  });
  heatMap.addEventListener("click", ({ target }) => {
    if (target.dataset.turn) drawHeatMap(data, (page += Number(target.dataset.turn)));
  });
  heatMap.querySelector("table").addEventListener("keydown", moveInHeatMap);
  drawHeatMap(data, page);
});
