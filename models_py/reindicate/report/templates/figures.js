"use strict";
// Drawing, printing and saving figures.

const readJson = (script) => JSON.parse(script.textContent);
const template = readJson(document.getElementById("figure-template"));
// The width of A4 or Letter inside the margins. Drawn at this size, labels print at 8 points.
const PAPER_WIDTH = 680;
const drawings = new WeakMap();

// Plotly takes the end of any touch for a click, even of one that scrolled the page.
let touchHasMoved = false;
addEventListener("pointerdown", () => (touchHasMoved = false), true);
addEventListener("touchmove", () => (touchHasMoved = true), { capture: true, passive: true });

function specificationOf(plot) {
  const { data, layout } = readJson(plot.closest("figure").querySelector("script"));
  return { data, layout: { ...layout, template } };
}

function draw(plot) {
  if (!drawings.has(plot)) drawings.set(plot, newPlot(plot));
  return drawings.get(plot);
}

async function newPlot(plot) {
  const config = { displayModeBar: false, responsive: true, showTips: false };
  await Plotly.newPlot(plot, { ...specificationOf(plot), config });
  plot.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata && !touchHasMoved) location.hash = point.customdata;
  });
}

const comingIntoView = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && draw(entry.target)),
  { rootMargin: "200px" },
);

function watchPlots(root) {
  root.querySelectorAll(".plot").forEach((plot) => comingIntoView.observe(plot));
}

function forgetPlots(root) {
  for (const plot of root.querySelectorAll(".plot")) {
    comingIntoView.unobserve(plot);
    Plotly.purge(plot);
  }
}

addEventListener("beforeprint", () => {
  const root = document.querySelector("dialog[open]") ?? document.getElementById("page");
  for (const plot of root.querySelectorAll(".plot")) {
    if (!plot.checkVisibility()) continue;
    const { data, layout } = specificationOf(plot);
    const copy = Object.assign(document.createElement("div"), { className: "printed" });
    plot.parentElement.after(copy);
    Plotly.newPlot(copy, data, { ...layout, width: PAPER_WIDTH }, { staticPlot: true });
  }
});
addEventListener("afterprint", () => {
  for (const copy of document.querySelectorAll(".printed")) {
    Plotly.purge(copy);
    copy.remove();
  }
});

// A saved file leaves the page behind, so it must say itself what it shows.

const { study, simulated } = document.getElementById("page").dataset;

function subjectOf(element) {
  const heading = element.closest("#panel")?.querySelector("h2");
  return heading?.textContent ?? "";
}

function save(source, name, type, content) {
  const words = [simulated ? "simulated" : "", subjectOf(source), name].filter(Boolean).join(" ");
  const link = document.createElement("a");
  link.download = words.toLowerCase().replace(/[^\p{L}\p{N}._]+/gu, "-").slice(-120);
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

async function saveSvg(figure) {
  const plot = figure.querySelector(".plot");
  const [width, height] = [Math.max(plot.clientWidth, PAPER_WIDTH), plot.clientHeight];
  const options = { format: "svg", imageDataOnly: true, width, height };
  const image = await Plotly.toImage(specificationOf(plot), options);
  const svg = new DOMParser().parseFromString(image, "image/svg+xml").documentElement;

  const name = figure.querySelector("h4").textContent;
  const about = figure.closest("#panel")?.querySelector(".about");
  const context = about ?? figure.closest(".part")?.querySelector("h3");
  const above = [
    ...wrapped([subjectOf(figure), name].filter(Boolean).join(": "), width, "bold"),
    ...wrapped(context?.textContent ?? "", width),
    ...wrapped(simulated ? `${study} · Simulated data` : study, width),
  ];
  const below = wrapped(figure.querySelector("figcaption").textContent, width);
  const LINE = 17;
  const [top, bottom] = [above, below].map((lines) => LINE * lines.length + 10);
  const add = (tag, attributes, place) => {
    const element = svg.ownerDocument.createElementNS(svg.namespaceURI, tag);
    Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
    svg[place](element);
    return element;
  };
  const write = (lines, first) =>
    lines.forEach(({ text, weight }, line) => {
      const style = `font: ${weight} 12px Helvetica, Arial, sans-serif`;
      add("text", { x: 12, y: first + LINE * (line + 1), style }, "append").textContent = text;
    });
  write(above, -top);
  write(below, height);
  add("rect", { y: -top, width, height: top + height + bottom, fill: "white" }, "prepend");
  svg.setAttribute("height", top + height + bottom);
  svg.setAttribute("viewBox", `0 ${-top} ${width} ${top + height + bottom}`);
  save(figure, `${name}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(svg));
}

function wrapped(text, width, weight = "normal") {
  const length = Math.floor((width - 24) / 6.5);
  const lines = text.replace(/\p{C}/gu, " ").match(new RegExp(`\\S.{0,${length}}(?=\\s|$)|\\S{${length}}`, "gu"));
  return (lines ?? []).map((line) => ({ text: line, weight }));
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".save-svg")) saveSvg(target.closest("figure"));
  else if (target.matches(".save-csv")) {
    save(target, target.dataset.name, "text/csv", readJson(target.nextElementSibling));
  }
});

watchPlots(document);
