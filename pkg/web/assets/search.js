// Adds results as you type, keys and copy buttons to pages that work without them.
// The server renders every result, so replaced templates need no script of their own.
(() => {
  "use strict";
  const form = document.getElementById("search");
  const box = document.getElementById("q");
  const content = () => document.getElementById("content");
  const announce = (text) => {
    const region = document.getElementById("announcement");
    if (region) region.textContent = text;
  };

  for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
      button.textContent = "Copied";
      announce("Copied");
      setTimeout(() => (button.textContent = "Copy"), 2000);
    });
  }
  if (!form || !box) return;

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.defaultPrevented || document.querySelector("webindex-search")) return;
    const modified = event.ctrlKey || event.metaKey;
    const typing = event.target.matches("input, textarea, select");
    const stops = [box, ...document.querySelectorAll("a.hit")];
    const at = stops.indexOf(event.target);
    if (modified ? event.key === "k" : event.key === "/" && !typing) {
      box.focus();
      box.select();
    } else if (modified || event.altKey || event.shiftKey || at < 0) {
      return;
    } else if (event.key === "ArrowDown" && at + 1 < stops.length) {
      stops[at + 1].focus();
    } else if (at > 0 && (event.key === "ArrowUp" || event.key === "Escape")) {
      stops[event.key === "Escape" ? 0 : at - 1].focus();
    } else {
      return;
    }
    event.preventDefault();
  });
  if (!content()?.hasAttribute("data-live")) return;

  let pending; // aborts the request under way
  let timer;
  let uncounted; // the typed search on show, until the visitor settles on it
  let pushed = false;

  async function show(url) {
    pending?.abort();
    pending = new AbortController();
    let page;
    try {
      const response = await fetch(url, { signal: pending.signal });
      page = new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      return false; // superseded, or offline: the form still submits
    }
    const fresh = page.getElementById("content");
    if (!fresh) return false;
    const unchanged = fresh.hasAttribute("data-waiting") && content().hasAttribute("data-waiting");
    if (!unchanged) {
      content().replaceWith(fresh);
      announce(document.getElementById("summary")?.textContent ?? "");
    }
    document.title = page.title;
    return true;
  }

  async function searchTyped() {
    const url = new URL(form.action);
    const parameters = new URLSearchParams(new FormData(form));
    if (box.value.trim()) parameters.set("prefix", "1");
    else parameters.delete("q");
    url.search = parameters;
    if (!(await show(url))) return;
    // A spell of typing is one step of the history.
    history[pushed ? "replaceState" : "pushState"](null, "", url);
    pushed = true;
    uncounted = parameters.has("q") ? parameters : undefined;
  }

  function schedule(event) {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(searchTyped, 70);
  }

  function settle() {
    if (uncounted) fetch(`api/search?${uncounted}&count=1`, { keepalive: true }).catch(() => {});
    uncounted = undefined;
  }

  box.addEventListener("input", schedule);
  box.addEventListener("compositionend", schedule);
  form.addEventListener("submit", () => {
    clearTimeout(timer);
    pending?.abort();
    uncounted = undefined;
  });
  addEventListener("pagehide", settle);
  addEventListener("popstate", () => {
    const query = new URLSearchParams(location.search).get("q") ?? "";
    if (query === box.value) return; // only the fragment changed
    box.value = query;
    pushed = false;
    show(location.href);
  });
  (async function awaitCatalog() {
    while (content().hasAttribute("data-waiting")) {
      await new Promise((resume) => setTimeout(resume, 2000));
      await show(location.href);
    }
  })();
})();
