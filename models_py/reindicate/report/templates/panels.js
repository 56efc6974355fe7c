"use strict";
// Panels. The address names the open one, so that links can be shared and Back works.

const dialog = document.querySelector("dialog");
const panel = document.getElementById("panel");
const pageTitle = document.title;
const packedPanel = (anchor) => document.querySelector(`[data-panel="${CSS.escape(anchor)}"]`);
const namesPanel = (anchor) => anchor && anchor !== "top" && !document.getElementById(anchor);

// How many steps back the page itself is. Null for a reader who arrived at a panel.
let stepsFromPage = null;

async function unpack(anchor) {
  const bytes = Uint8Array.from(atob(packedPanel(anchor).textContent), (c) => c.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const holder = document.createElement("template");
  holder.innerHTML = await new Response(unpacked).text();
  return holder.content;
}

async function contentOf(anchor) {
  const content = await unpack(anchor);
  for (const place of content.querySelectorAll("[data-copy-from]")) {
    place.replaceWith((await unpack(place.dataset.copyFrom)).querySelector(".reusable"));
  }
  return content;
}

function notFound(anchor) {
  const content = document.getElementById("not-found").content.cloneNode(true);
  const [, drug, ...rest] = anchor.split("/");
  const readable = (part) => new URLSearchParams(`part=${part}`).get("part");
  content.querySelector("q").textContent = drug ? [drug, ...rest].map(readable).join(", ") : anchor;
  const link = content.querySelector("a");
  link.href = `#drug/${drug}`;
  link.hidden = !packedPanel(`drug/${drug}`);
  return content;
}

async function followAddress() {
  const anchor = location.hash.slice(1);
  if (!namesPanel(anchor)) {
    stepsFromPage = 0;
    return dialog.close();
  }
  stepsFromPage = history.state ? history.state.steps : stepsFromPage === null ? null : stepsFromPage + 1;
  history.replaceState({ steps: stepsFromPage }, "");

  const content = packedPanel(anchor) ? await contentOf(anchor) : (await drawnPanel(anchor)) ?? notFound(anchor);
  if (anchor !== location.hash.slice(1)) return;
  forgetPlots(panel);
  panel.replaceChildren(content);
  const name = panel.querySelector("h2").textContent;
  document.getElementById("open-name").textContent = name;
  document.title = `${name} · ${pageTitle}`;
  if (!dialog.open) dialog.showModal();
  // With the focus on Close, the space bar would close the panel instead of scrolling it.
  panel.focus({ preventScroll: true });
  dialog.scrollTop = 0;
  watchPlots(panel);
  watchOverflow(panel);
}

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  document.title = pageTitle;
  if (!namesPanel(location.hash.slice(1))) return;
  if (stepsFromPage) return history.go(-stepsFromPage);
  history.replaceState(null, "", location.href.split("#")[0]);
  stepsFromPage = 0;
});

// A selection that ends outside the panel also makes a click there, so the press decides.
let wasPressedOutside = false;
dialog.addEventListener("pointerdown", ({ clientX }) => {
  const { left, right } = dialog.getBoundingClientRect();
  wasPressedOutside = clientX < left || clientX > right;
});
dialog.addEventListener("click", ({ target }) => {
  if (target.matches(".close") || (target === dialog && wasPressedOutside)) dialog.close();
});

addEventListener("hashchange", followAddress);
followAddress();
