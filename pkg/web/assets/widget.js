// The search dialog for a site's own pages: <script src="…/widget.js" data-site="https://example.org/docs/" defer>.
// It lives in a shadow root and builds its elements one by one, so no style crosses over, crawled text
// stays text, and the page's content security policy need only allow this server as a script and connect source.
(() => {
  "use strict";
  const styles = STYLES; // the server fills this in
  const script = document.currentScript;
  const server = new URL(".", script.src);
  const site = script.dataset.site ? new URL(script.dataset.site, location.href).href : `${location.origin}/`;
  const label = script.dataset.label || "Search";

  function element(name, attributes, ...children) {
    const made = ["svg", "circle", "path"].includes(name)
      ? document.createElementNS("http://www.w3.org/2000/svg", name)
      : document.createElement(name);
    for (const [attribute, value] of Object.entries(attributes)) made.setAttribute(attribute, value);
    made.append(...children);
    return made;
  }
  const lens = () => element("svg", { viewBox: "0 0 20 20", "aria-hidden": true },
    element("circle", { cx: 8.5, cy: 8.5, r: 5.75 }), element("path", { d: "m13 13 4.5 4.5" }));
  const key = (name) => element("kbd", {}, name);
  const marked = (pieces) => pieces.map((piece) => (piece.match ? element("mark", {}, piece.text) : piece.text));
  const address = (path, more) => `${new URL(path, server)}?${new URLSearchParams({ q: box.value, site, prefix: 1, ...more })}`;

  const box = element("input", {
    role: "combobox", "aria-label": label, "aria-controls": "hits", "aria-expanded": false, "aria-autocomplete": "list",
    placeholder: label, dir: "auto", autocomplete: "off", autocapitalize: "off", spellcheck: false, enterkeyhint: "go", autofocus: "",
  });
  const closer = element("button", { type: "button", class: "close" }, "Close");
  const form = element("form", { role: "search" }, lens(), box, closer);
  const status = element("p", { class: "status", role: "status" });
  const list = element("div", { id: "hits", class: "hits", role: "listbox", "aria-label": "Results" });
  const all = element("a", {}, "See all results");
  const keys = element("div", { class: "keys", "aria-hidden": true },
    element("span", {}, key("↑"), key("↓"), "move"), element("span", {}, key("↵"), "open"), element("span", {}, key("Esc"), "close"));
  const dialog = element("dialog", { "aria-label": label, lang: "en" }, form, status, list, element("div", { class: "foot" }, keys, all));
  const opener = element("button", { type: "button", class: "opener", "aria-haspopup": "dialog", "aria-keyshortcuts": "Control+K Meta+K /" },
    lens(), label, element("kbd", { "aria-hidden": true }, /Mac|iP/.test(navigator.platform) ? "⌘ K" : "Ctrl K"));

  let chosen = 0;
  let pending; // aborts the request under way
  let timer;
  let shown = ""; // the query whose results are listed
  let uncounted; // its address, until the visitor settles on it

  function choose(index) {
    list.children[chosen]?.setAttribute("aria-selected", false);
    const option = list.children[(chosen = index)];
    option?.setAttribute("aria-selected", true);
    if (option) box.setAttribute("aria-activedescendant", option.id);
    else box.removeAttribute("aria-activedescendant");
    return option;
  }

  function option(hit, index) {
    const { title, section, excerpt } = hit.highlights;
    const remarks = [hit.pinned && "Recommended", hit.type !== "html" && hit.type?.toUpperCase(), hit.partial && "Some of your words"];
    const context = remarks.filter(Boolean).flatMap((remark) => [element("bdi", { lang: "en" }, remark), " · "]);
    context.push(section ? element("bdi", {}, ...marked(title)) : element("bdi", { dir: "ltr" }, hit.address));
    return element("a", { id: `hit-${index}`, role: "option", href: hit.link, tabindex: -1, dir: hit.direction, lang: hit.language ?? "" },
      element("span", { class: "title" }, element("bdi", {}, ...marked(section ?? title))),
      element("span", { class: "context" }, ...context),
      element("span", { class: "excerpt" }, ...marked(excerpt ?? [])));
  }

  function show(message, hits = []) {
    status.textContent = message;
    status.classList.toggle("alone", !hits.length);
    list.replaceChildren(...hits.map(option));
    list.hidden = all.hidden = !hits.length;
    list.scrollTop = 0;
    all.href = address("./");
    box.setAttribute("aria-expanded", hits.length > 0);
    choose(0);
  }

  function summary(answer, query) {
    if (!answer.hits.length) return answer.notice ?? `No results for “${query}”. Try fewer words, or more general ones.`;
    const count = `${answer.estimated ? "About " : ""}${answer.total.toLocaleString("en")} result${answer.total === 1 ? "" : "s"}`;
    return answer.corrected ? `${count} for “${answer.corrected}”` : count;
  }

  async function search() {
    clearTimeout(timer);
    pending?.abort();
    const { signal } = (pending = new AbortController());
    const query = box.value;
    const url = address("api/search");
    uncounted = undefined;
    try {
      if (query.trim()) {
        const answer = await (await fetch(url, { signal })).json();
        show(answer.error ?? summary(answer, query), answer.hits);
        uncounted = url;
      } else {
        show("Type to search this site.");
      }
      shown = query;
    } catch {
      if (!signal.aborted) show("The search server does not answer. Please try again in a moment.");
    }
  }

  function schedule(event) {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(search, 60);
  }

  function settle() {
    if (uncounted) fetch(`${uncounted}&count=1`, { keepalive: true }).catch(() => {});
    uncounted = undefined;
  }

  function open() {
    if (!dialog.open) dialog.showModal();
    box.focus();
    box.select();
  }

  box.addEventListener("input", schedule);
  box.addEventListener("compositionend", schedule);
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = list.children.length;
    if (!step || !count || event.isComposing) return;
    event.preventDefault();
    choose((chosen + step + count) % count).scrollIntoView({ block: "nearest" });
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (shown !== box.value) await search();
    if (shown === box.value) list.children[chosen]?.click();
  });
  list.addEventListener("pointermove", (event) => {
    const index = [...list.children].indexOf(event.target.closest("a"));
    if (index >= 0) choose(index);
  });
  list.addEventListener("click", (event) => {
    // A link to a section of this very page loads nothing, so the dialog would stay over it.
    if (event.target.closest("a") && !event.ctrlKey && !event.metaKey) dialog.close();
  });
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("close", settle);
  // Seen from the page, keys typed in a shadow root come from no text box, and would set off its shortcuts.
  for (const type of ["keydown", "keypress", "keyup"]) dialog.addEventListener(type, (event) => event.stopPropagation());
  closer.addEventListener("click", () => dialog.close());
  opener.addEventListener("click", open);

  function install() {
    if (document.querySelector("webindex-search")) return;
    const host = element("webindex-search", {});
    const root = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    root.append(opener, dialog);
    opener.hidden = Boolean(document.querySelector("[data-webindex-open]"));
    if (document.body.contains(script)) {
      script.after(host);
    } else {
      opener.classList.add("floating");
      document.body.append(host);
    }
    search();
    addEventListener("pagehide", settle);
    document.addEventListener("click", (event) => {
      if (!event.target.closest?.("[data-webindex-open]")) return;
      event.preventDefault();
      open();
    });
    addEventListener("keydown", (event) => {
      const target = event.composedPath()[0];
      const typing = target.isContentEditable || target.matches?.("input, textarea, select");
      if (event.ctrlKey || event.metaKey ? event.key !== "k" : event.key !== "/" || typing) return;
      event.preventDefault();
      event.stopPropagation();
      open();
    }, true);
  }
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", install);
  else install();
})();
