// The transcript viewer. It draws a page of episodes at a time, and a transcript only when it is opened.
// Whatever a model wrote is set through textContent, never as markup.
"use strict";

const PAGE = 25;
const byId = (id) => document.getElementById(id);
const { arms, episodes: rows, texts } = JSON.parse(byId("data").textContent);
const episodes = rows.map(([arm, seed, attempt, label, cause, why, lines]) => (
  { id: `${arms[arm]}/${seed}/${attempt}`, arm, label, cause, why: texts[why], lines }
));
const choices = ["arm", "label", "cause"];
let matching = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function row(episode) {
  const label = element("span", "label", episode.label);
  label.dataset.label = episode.label;
  const summary = element("summary", "", element("span", "name", episode.id), label, element("span", "why", episode.why));
  const details = element("details", "episode", summary);
  details.addEventListener("toggle", () => {
    for (let place = 0; place < episode.lines.length; place += 2) {
      const role = texts[episode.lines[place]];
      const line = element("div", "line", element("small", "", role), element("pre", "", texts[episode.lines[place + 1]]));
      line.dataset.role = role;
      details.append(line);
    }
  }, { once: true });
  return details;
}

function showMore() {
  const list = byId("list");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(row));
  byId("more").hidden = list.children.length === matching.length;
}

function filter() {
  const query = byId("search").value.trim().toLowerCase();
  const hits = query && texts.map((text) => text.toLowerCase().includes(query));
  const chosen = choices.map((name) => [name, byId(name).value]).filter(([, value]) => value);
  matching = episodes.filter((episode) =>
    chosen.every(([name, value]) => String(episode[name]) === value) &&
    (!query || episode.id.includes(query) || episode.lines.some((text, place) => place % 2 && hits[text])));
  const finished = Number(byId("matches").dataset.finished);
  const [found, held, all] = [matching.length, episodes.length, finished].map((count) => count.toLocaleString("en"));
  byId("matches").textContent = `${found} of ${held} episodes` + (held === all ? "" : ` on this page; the run has ${all}`);
  byId("list").replaceChildren();
  showMore();
}

for (const id of [...choices, "search"]) byId(id).addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
for (const link of document.querySelectorAll("a[data-cause]")) {
  link.addEventListener("click", () => {
    for (const id of [...choices, "search"]) byId(id).value = id === "cause" ? link.dataset.cause : "";
    filter();
    const example = byId("list").children[matching.findIndex((episode) => episode.id === link.textContent)];
    if (example) example.open = true;
  });
}
filter();
