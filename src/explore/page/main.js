// Keeps what the reader wishes to see, asks the library for it, and shows the answer.

import { ask } from "./ask.js";
import { byId, morph, picture } from "./dom.js";
import { fitForm, form, showPanel } from "./panel.js";
import { centre, settle } from "./viewport.js";

/** @import { Answer, View, Wishes } from "./ask.js" */

const POLL_MILLISECONDS = 400;
/** More variables than this are not animated. */
const SMALL = 100;

/** @type {Wishes} */
const wishes = { evidence: new Map(), picked: [], params: new Map() };
/** @type {View | null} */
let view = null;
/** Of the answer that is shown. @type {number | null} */
let revision = null;
let isAsking = false;
let isOutdated = false;

/** Asks one question at a time, and always ends with the latest wishes. */
async function refresh() {
  isOutdated = true;
  if (isAsking) return;
  isAsking = document.body.classList.toggle("busy", true);
  try {
    while (isOutdated) {
      isOutdated = false;
      show(
        await ask({ kind: "view", evidence: [...wishes.evidence], picked: wishes.picked, params: [...wishes.params] }),
      );
    }
  } catch (error) {
    showLoss(error);
  }
  isAsking = document.body.classList.toggle("busy", false);
}

/** A saved file has the last word on its params. */
async function followFile() {
  try {
    const latest = (await ask({ kind: "revision" })).revision;
    if (latest !== revision && !isAsking) {
      wishes.params.clear();
      await refresh();
    }
  } catch (error) {
    showLoss(error);
  }
  setTimeout(followFile, POLL_MILLISECONDS);
}

/** @param {Answer} answer */
function show(answer) {
  revision = answer.revision;
  document.title = `${answer.file} – bnl`;
  byId("file").textContent = answer.file;
  byId("diagnostics").textContent = answer.diagnostics.trimEnd();
  byId("clear-params").hidden = wishes.params.size === 0;
  document.body.classList.toggle("stale", !answer.view);
  if (!answer.view) return;
  view = answer.view;
  if (!isOutdated) {
    wishes.evidence = new Map(view.evidence.map(({ name, value }) => [name, value]));
    wishes.picked = view.picked;
  }
  document.body.classList.toggle("small", view.variables.length <= SMALL);
  morph(byId("graph"), [picture(view.graph)]);
  settle();
  showPanel(view, wishes);
}

/** @param {unknown} error */
function showLoss(error) {
  revision = null;
  document.body.classList.add("stale");
  byId("diagnostics").textContent = `bnl does not answer. Is \`bnl explore\` still running?\n${String(error)}`;
}

/** @param {EventTarget | null} target a name or a state in the graph, if it is anything */
function press(target) {
  const button = target instanceof Element ? target.closest("[role=button]") : null;
  const variable = view?.variables[Number(button?.parentElement?.dataset.variable)];
  if (!view || !button || !variable) return;
  const { name, states } = variable;
  const state = button.getAttribute("data-observe");
  if (state === null) {
    const others = wishes.picked.filter((other) => other !== name);
    wishes.picked = others.length < wishes.picked.length ? others : [...others.slice(-1), name];
    wishes.evidence.delete(name);
  } else if (button.getAttribute("aria-pressed") === "true") {
    wishes.evidence.delete(name);
  } else if (state !== "" || !view.hasTables) {
    wishes.evidence.set(name, view.hasTables ? states[Number(state)] : null);
  } else {
    form.name.value = name;
    fitForm(view);
    (states.length > 0 ? form.state : form.value).focus();
    return;
  }
  void refresh();
}

/**
 * @param {string} id
 * @param {string} type
 * @param {(event: Event) => unknown} change of the wishes
 */
function onWish(id, type, change) {
  byId(id).addEventListener(type, (event) => {
    change(event);
    void refresh();
  });
}

byId("graph").addEventListener("click", (event) => press(event.target));
byId("graph").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  press(event.target);
});

onWish("clear-evidence", "click", () => wishes.evidence.clear());
onWish("clear-picked", "click", () => (wishes.picked = []));
onWish("clear-params", "click", () => wishes.params.clear());
onWish(
  "evidence",
  "click",
  ({ target }) => target instanceof HTMLElement && wishes.evidence.delete(target.dataset.name ?? ""),
);
onWish("sliders", "input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.value !== "") wishes.params.set(target.name, target.value);
});
onWish("observe", "submit", (event) => {
  event.preventDefault();
  wishes.evidence.set(form.name.value, [form.state, form.value].find((field) => !field.hidden)?.value ?? null);
});
form.name.addEventListener("change", () => view && fitForm(view));

byId("find").addEventListener("change", () => {
  const typed = byId("find", HTMLInputElement).value;
  const names = view?.variables.map(({ name }) => name) ?? [];
  const holds = (/** @type {string} */ name) => typed !== "" && name.toLowerCase().includes(typed.toLowerCase());
  const index = names.includes(typed) ? names.indexOf(typed) : names.findIndex(holds);
  const heading = byId("graph").querySelector(`[data-variable="${index}"] [data-pick]`);
  if (!(heading instanceof SVGElement)) return;
  centre(heading);
  heading.focus();
});

byId("copy").addEventListener("click", async () => {
  await navigator.clipboard.writeText(`${byId("script").textContent}\n`);
  byId("copy").textContent = "Copied";
});

void followFile();
