// Finding a drug on the map. It runs after the script of `figure_page`.

const search = document.getElementById("search");
const card = document.getElementById("card");
const MAX_OTHER_MATCHES = 8;
const MAX_NAMED_POINTS = 50;
const drugs = specification.data.flatMap((trace, group) =>
  trace.customdata.map(([name, nAbstracts, neighbours], point) => {
    const [x, y, label] = [trace.x[point], trace.y[point], trace.text[point]];
    return { name, nAbstracts, neighbours, group, point, x, y, label, className: trace.meta };
  }),
);
const farthest = (from, others, axis) =>
  Math.max(...others.map((other) => Math.abs(other[axis] - from[axis])));

function make(tag, ...content) {
  const element = document.createElement(tag);
  element.append(...content);
  return element;
}

function buttons(title, names) {
  const button = (name) => Object.assign(make("button", name), { onclick: () => choose(name) });
  return names.length ? make("p", `${title}: `, ...names.map(button)) : "";
}

// A whole name wins over the start of a name, and that over any other part.
function matching(wanted) {
  const closeness = ({ name }) =>
    name.toLowerCase() === wanted ? 0 : name.toLowerCase().startsWith(wanted) ? 1 : 2;
  return drugs
    .filter(({ name }) => wanted && name.toLowerCase().includes(wanted))
    .sort((a, b) => closeness(a) - closeness(b) || a.name.localeCompare(b.name));
}

// A small map names every point, and a large one only the neighbours of the drug that is found.
function names(found) {
  const isNamed = (drug) =>
    drug !== found && (drugs.length <= MAX_NAMED_POINTS || found?.neighbours.includes(drug.name));
  // Plotly would drop an empty label for good, so an unnamed point gets a space.
  const text = specification.data.map((_, group) =>
    drugs.filter((drug) => drug.group === group).map((drug) => (isNamed(drug) ? drug.label : " ")),
  );
  return { text, mode: "markers+text", textposition: "bottom center" };
}

// A name that would cover a point or another name waits until the map is zoomed.
function hideCrowdedNames() {
  const boxOf = (node) => node.getBoundingClientRect();
  const taken = [...figure.querySelectorAll(".scatterlayer .point, .annotation-text")].map(boxOf);
  for (const name of figure.querySelectorAll(".textpoint text")) {
    if (!name.textContent.trim()) continue;
    const box = boxOf(name);
    const isCrowded = taken.some(
      (other) =>
        box.left < other.right && other.left < box.right && box.top + 2 < other.bottom && other.top < box.bottom - 2,
    );
    name.style.visibility = isCrowded ? "hidden" : "";
    if (!isCrowded) taken.push(box);
  }
}

async function show() {
  const wanted = search.value.trim().toLowerCase();
  const matches = matching(wanted);
  const [drug, ...others] = matches;
  document.getElementById("found").textContent = wanted ? `${matches.length} found` : "";
  card.replaceChildren();
  await drawn;
  Plotly.Fx.unhover(figure);
  if (!drug) {
    const whole = { annotations: [], "xaxis.autorange": true, "yaxis.autorange": true };
    return Plotly.update(figure, { selectedpoints: null, ...names() }, whole);
  }
  card.replaceChildren(
    make("p", make("b", drug.name), ` · ${drug.className} · ${drug.nAbstracts.toLocaleString("en")} abstracts`),
    buttons("Nearest", drug.neighbours),
    buttons("Also found", others.slice(0, MAX_OTHER_MATCHES).map(({ name }) => name)),
  );
  const marked = [drug, ...drugs.filter(({ name }) => drug.neighbours.includes(name))];
  // The view is centred on the drug, and holds its neighbours and some of their surroundings.
  const around = (axis) => {
    const reach = 1.2 * farthest(drug, marked, axis) + farthest(drug, drugs, axis) / 10 || 1;
    return [drug[axis] - reach, drug[axis] + reach];
  };
  const points = (_, group) => marked.filter((each) => each.group === group).map((each) => each.point);
  await Plotly.update(
    figure,
    { selectedpoints: specification.data.map(points), ...names(drug) },
    {
      annotations: [{ x: drug.x, y: drug.y, text: drug.label, bgcolor: "white", standoff: 7 }],
      "xaxis.range": around("x"),
      "yaxis.range": around("y"),
    },
  );
  Plotly.Plots.resize(figure);
}

async function choose(name) {
  search.value = name;
  await show();
  card.focus();
}

function followAddress() {
  search.value = new URLSearchParams(`name=${location.hash.slice(1)}`).get("name");
  return show();
}

// On a phone the legend would leave no room for the map, so the key below it serves.
const isNarrow = matchMedia("(max-width: 44rem)");
const placeLegend = () => Plotly.relayout(figure, { showlegend: !isNarrow.matches });

search.addEventListener("input", show);
addEventListener("hashchange", followAddress);
drawn.then(() => {
  figure.on("plotly_afterplot", hideCrowdedNames);
  figure.on("plotly_click", ({ points: [point] }) => choose(point.customdata[0]));
  isNarrow.addEventListener("change", placeLegend);
  placeLegend();
  followAddress();
});
