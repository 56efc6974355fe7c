"use strict";
// Sorting and searching tables.

const collator = new Intl.Collator("en", { numeric: true });
const plain = (text) => text.toLowerCase().replaceAll("\u2212", "-");

// A cell's number, such as the 1204 of "1,204 (12.5%)". NaN sorts last.
function numberIn(cell) {
  const digits = plain(cell.textContent).replaceAll(",", "").match(/-?\d+(\.\d+)?/)?.[0];
  return parseFloat(cell.dataset.order ?? digits);
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    const isNumber = cell.matches(".number, [data-order]");
    return { row, key: isNumber ? numberIn(cell) : cell.textContent };
  });
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  keyed.sort((a, b) => Number.isNaN(a.key) - Number.isNaN(b.key) || sign * compare(a.key, b.key));
  body.append(...keyed.map(({ row }) => row));
}

// A word is sought in the columns that name the row. A number may also start any figure in it.
function search(input) {
  const box = input.closest(".table");
  const words = plain(input.value).split(/\s+/).filter(Boolean);
  const headers = [...box.querySelectorAll("th")];
  const rows = [...box.querySelector("tbody").rows];
  for (const row of rows) {
    const text = (selector) =>
      headers
        .filter((header) => header.matches(selector))
        .map((header) => plain(row.cells[header.cellIndex].textContent))
        .join(" ");
    const names = text("[data-searched]");
    const figures = text(".number").replaceAll(",", "").match(/-?\d[\d.]*/g) ?? [];
    const isFound = (word) =>
      names.includes(word) || figures.some((each) => each.startsWith(word.replaceAll(",", "")));
    row.hidden = !words.every(isFound);
  }
  const nShown = rows.filter((row) => !row.hidden).length;
  box.querySelector("output").value = `${nShown} of ${rows.length} rows`;
}

// Phones draw no scroll bar, so the style says in words when a table or figure has more.
const overflowing = new ResizeObserver((entries) =>
  entries.forEach(({ target }) => {
    const overflows = target.scrollWidth > target.clientWidth + 1;
    requestAnimationFrame(() => target.classList.toggle("overflows", overflows));
  }),
);

function watchOverflow(root) {
  root.querySelectorAll(".scroll").forEach((box) => overflowing.observe(box));
}

watchOverflow(document);
document.addEventListener("click", ({ target }) => {
  if (target.matches(".sort")) sortBy(target.parentElement);
});
document.addEventListener("input", ({ target }) => search(target));
// After Back, the browser puts the words back in the box without an input event.
addEventListener("pageshow", () =>
  setTimeout(() => document.querySelectorAll(".tools input").forEach((box) => box.value && search(box))),
);
