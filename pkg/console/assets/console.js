// Keeps a page's live parts current: it fetches the page again, and swaps the elements marked data-live.
"use strict";

function swap(fresh) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next || next.innerHTML === part.innerHTML || part.contains(document.activeElement)) continue;
    part.replaceChildren(...next.childNodes);
  }
  document.body.dataset.every = fresh.body.dataset.every;
}

async function refresh() {
  let reached = true;
  if (!document.hidden && getSelection().isCollapsed) {
    try {
      const response = await fetch(location.href, { headers: { "X-Live": "1" } });
      reached = response.status !== 401;
      if (response.ok) swap(new DOMParser().parseFromString(await response.text(), "text/html"));
    } catch {
      reached = false;
    }
    document.getElementById("offline").hidden = reached;
  }
  schedule();
}

function schedule() {
  const seconds = Number(document.body.dataset.every);
  if (seconds > 0) setTimeout(refresh, 1000 * seconds);
}

schedule();
document.querySelectorAll("nav [aria-current]").forEach(link => {
  const strip = link.closest("nav");
  strip.scrollLeft = link.offsetLeft - (strip.clientWidth - link.offsetWidth) / 2;
});
