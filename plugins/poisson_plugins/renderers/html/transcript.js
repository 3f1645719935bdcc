// One episode, drawn when it is opened. Whatever a model or a tool wrote is set as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const { episodes, tasks, texts } = JSON.parse(byId("data").textContent);
const spelled = (rows) => rows.map((row) => row.map((place) => texts[place]));
// A text with more characters or lines than these is folded.
const LONGEST = 240;
const MOST_LINES = 5;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function labelOf(episode) {
  const label = element("span", "label", episode.label);
  label.dataset.label = episode.label;
  return label;
}

// `contents` is called on the first opening, since a history or a block of tools can be very long.
function folded(title, contents) {
  const details = element("details", "fold", element("summary", "", title));
  details.addEventListener("toggle", () => details.append(...contents()), { once: true });
  return details;
}

function shortened(text) {
  const start = text.split("\n", MOST_LINES).join("\n").slice(0, LONGEST);
  if (text.length - start.length < LONGEST / 4) return element("pre", "", text);
  const pre = element("pre", "", `${start}\u2026`);
  const more = `Show all ${text.length.toLocaleString("en")} characters`;
  const button = element("button", "unfold", more);
  button.ariaExpanded = "false";
  button.addEventListener("click", () => {
    const opening = button.ariaExpanded === "false";
    button.ariaExpanded = String(opening);
    [pre.textContent, button.textContent] = opening ? [text, "Show less"] : [`${start}\u2026`, more];
    if (!opening) button.scrollIntoView({ block: "nearest" });
  });
  return element("div", "", pre, button);
}

function line([role, text]) {
  const isFolded = ["answer", "reasoning", "system", "model"].includes(role);
  const made = element("div", "line", element("small", "", role), isFolded ? shortened(text) : element("pre", "", text));
  made.dataset.role = role;
  return made;
}

function whatHappened(episode, title) {
  const lines = spelled(episode.lines).map(([role, text]) => role === "history"
    ? folded(`History: ${text}`, () => spelled(tasks[episode.task].history).map(line))
    : line([role, text]));
  const decided = lines[episode.decided];
  decided?.classList.add("decided");
  const isSaid = episode.lines.some(([, text]) => text === episode.why);
  decided?.append(element("strong", "", isSaid ? "This decided the verdict." : `This decided the verdict: ${texts[episode.why]}`));
  return element("div", "happened", element("h3", "", ...title), ...lines);
}

function endState(episode) {
  return spelled(episode.ending).map(([what, wanted, got, verdict]) => {
    const facts = [["wanted", wanted], ["got", got]].flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]);
    const made = element("div", "outcome", element("b", "", what), element("span", "", verdict), element("dl", "", ...facts));
    made.dataset.verdict = verdict;
    return made;
  });
}

function toolsOnOffer(task) {
  return folded(`Tools on offer (${task.tools.length})`, () => spelled(task.tools).map(([name, description, schema]) =>
    element("div", "tool", element("b", "", name), element("p", "", description), shortened(schema))));
}

function whatWasWanted(episode) {
  const task = tasks[episode.task];
  const ending = endState(episode);
  return element("div", "wanted",
    element("div", "ending", element("h3", "", "The end state"), ...(ending.length ? ending : ["Nothing had to change."])),
    element("div", "solution", element("h3", "", "The right solution"), ...spelled(task.solution).map(line)),
    toolsOnOffer(task));
}

function before(episode) {
  const baseline = byId("transcripts").dataset.baseline;
  if (!episode.before) {
    const went = episode.flip === "failing" ? "passed" : "failed";
    const why = `It mostly ${went} in ${baseline}. This page has no transcript of that: compare with the run itself, and not its card's file.`;
    return element("div", "happened before", element("h3", "", "Before"), element("p", "quiet", why));
  }
  const column = whatHappened(episode.before, [`Before, in ${baseline}: `, labelOf(episode.before)]);
  column.classList.add("before");
  column.append(toolsOnOffer(tasks[episode.before.task]));
  return column;
}

function transcript(episode) {
  if (!episode.flip) return element("div", "sides", whatHappened(episode, ["What happened"]), whatWasWanted(episode));
  return element("div", "sides flipped", before(episode), whatHappened(episode, ["Now: ", labelOf(episode)]), whatWasWanted(episode));
}
