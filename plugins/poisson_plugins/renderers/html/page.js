// The list of episodes. The address holds the filters and the open episode, and the list follows it.

const PAGE = 25;
const FILTERS = {
  arm: (episode) => texts[episode.arm],
  label: (episode) => episode.label,
  cause: (episode) => texts[episode.cause],
  tool: (episode) => texts[tasks[episode.task].tool],
  flip: (episode) => episode.flip,
};
const controls = [...Object.keys(FILTERS), "q"].map(byId).filter(Boolean);
const links = [...document.querySelectorAll('a[href^="#"]')].filter((link) => link.getAttribute("href").includes("="));
const list = byId("list");
const rows = new Map();
let waiting = [];
let listedFor = null;
let lowered = null;
let isTyping = false;

const view = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

function matching() {
  const chosen = controls.filter((control) => control.value && control.id in FILTERS);
  const words = byId("q").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) lowered ??= texts.map((text) => text.toLowerCase());
  const searches = words.map((word) => [word, lowered.map((text) => text.includes(word))]);
  return episodes.filter((episode) =>
    chosen.every((control) => FILTERS[control.id](episode) === control.value) &&
    searches.every(([word, hits]) => `${episode.id.toLowerCase()} ${episode.label}`.includes(word) ||
      hits[episode.why] || episode.lines.some(([, text]) => hits[text])));
}

function row(episode) {
  const summary = element("summary", "", element("span", "name", episode.id), labelOf(episode), element("span", "why", texts[episode.why]));
  const details = element("details", "episode", summary);
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    const opening = !details.open;
    change("open", opening ? episode.id : "");
    reveal(opening ? details : summary);
  });
  rows.set(episode, details);
  return details;
}

function showMore() {
  const added = waiting.splice(0, PAGE).filter((episode) => !rows.has(episode)).map(row);
  list.append(...added);
  byId("more").hidden = !waiting.length;
  return added;
}

function relist() {
  waiting = matching();
  const finished = Number(byId("matches").dataset.finished);
  const [found, held, all] = [waiting.length, episodes.length, finished].map((count) => count.toLocaleString("en"));
  byId("matches").textContent = `${found} of ${held} episodes` + (held === all ? "" : ` on this page; the run has ${all}`);
  rows.clear();
  list.replaceChildren();
  showMore();
}

// Makes the list what the address says. Rows are kept while the filters are, and so is the keyboard's place.
function follow() {
  const wanted = view();
  for (const control of controls) {
    const value = wanted.get(control.id) ?? "";
    if (control.value !== value) control.value = value;
    // An address from another run's page may name what this one lacks.
    if (control.selectedIndex < 0) control.value = "";
  }
  const filters = JSON.stringify(controls.map((control) => control.value));
  if (filters !== listedFor) relist();
  listedFor = filters;
  const opened = episodes.find((episode) => episode.id === wanted.get("open"));
  if (opened && !rows.has(opened)) list.prepend(row(opened));
  for (const [episode, details] of rows) {
    if (episode === opened && details.children.length === 1) details.append(transcript(episode));
    details.open = episode === opened;
  }
  return rows.get(opened);
}

// Each entry of the history notes where the keyboard was when it was left, for Back to return there.
function go(address, replacing = false) {
  if (!replacing) {
    const focused = document.activeElement;
    const episode = focused.closest(".episode")?.querySelector(".name").textContent;
    history.replaceState({ link: links.indexOf(focused), id: focused.id, episode }, "");
  }
  history[replacing ? "replaceState" : "pushState"]({}, "", address);
  return follow();
}

function change(name, value) {
  const wanted = view();
  if (name !== "open") wanted.delete("open");
  if (value) wanted.set(name, value);
  else wanted.delete(name);
  // A search is one step of the history, and not one for each letter.
  go(`#${wanted.size ? wanted : "q="}`.replace(/%(2F|3A|2C)/g, decodeURIComponent), name === "q" && isTyping);
  isTyping = name === "q";
}

// An open episode's heading sticks to the top, so it keeps the focus in sight while the deciding call is shown.
function reveal(target) {
  (target?.querySelector("summary") ?? target ?? byId("matches")).focus({ preventScroll: true });
  (target ?? byId("transcripts")).scrollIntoView({ block: target && !target.open ? "nearest" : "start" });
  const decided = target?.querySelector(".happened:not(.before) .decided");
  if (decided?.getBoundingClientRect().bottom > innerHeight * 0.8) decided.scrollIntoView({ block: "center" });
}

for (const control of controls) control.addEventListener("input", () => change(control.id, control.value));
for (const link of links) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    isTyping = false;
    reveal(go(link.getAttribute("href")));
  });
}
byId("more").addEventListener("click", () => showMore()[0]?.querySelector("summary").focus());
addEventListener("popstate", ({ state }) => {
  const opened = follow();
  isTyping = false;
  const left = rows.get(episodes.find((episode) => episode.id === state?.episode))?.querySelector("summary");
  const place = left ?? links[state?.link] ?? (state?.id && byId(state.id));
  if (place) place.focus({ preventScroll: true });
  else if (!state && view().size) reveal(opened);
});
const openedAtFirst = follow();
if (view().size) reveal(openedAtFirst);
