// Shows a view's words, fields and plots beside the graph.

import { byId, make, morph, picture } from "./dom.js";

/** @import { Slider, View, Wishes } from "./ask.js" */

export const form = {
  name: byId("observe-name", HTMLSelectElement),
  state: byId("observe-state", HTMLSelectElement),
  value: byId("observe-value", HTMLInputElement),
};

/**
 * @param {View} view
 * @param {Wishes} wishes
 */
export function showPanel(view, wishes) {
  showEvidence(view);
  showVerdict(view);
  showSliders(view.sliders, wishes);
  morph(byId("plots"), view.plots.map(picture));
  byId("gallery").hidden = view.plots.length === 0;
  byId("script").textContent = view.script;
  byId("copy").textContent = "Copy";
}

/**
 * Offers the states of the variable that the form names, or a field for its value.
 * @param {View} view
 */
export function fitForm(view) {
  const states = view.variables.at(form.name.selectedIndex)?.states ?? [];
  morph(form.state, states.map(option));
  form.state.hidden = !view.hasTables || states.length === 0;
  form.value.hidden = form.value.disabled = !view.hasTables || states.length > 0;
}

/** @param {View} view */
function showEvidence(view) {
  const chips = view.evidence.map(({ name, value, conflicts }) => {
    const text = value === null ? name : `${name} = ${value}`;
    const attributes = { "data-name": name, "aria-label": `Take back ${text}`, class: conflicts ? "conflicts" : "" };
    return make("li", {}, make("button", attributes, `${text} ×`));
  });
  morph(byId("evidence"), chips);
  const hint = view.hasTables ? "Click a state to observe it." : "Click “observe” under a variable.";
  byId("evidence-hint").textContent = chips.length > 0 ? "" : hint;
  byId("clear-evidence").hidden = chips.length === 0;
  byId("notice").textContent = view.notice;
  for (const list of [form.name, byId("names")])
    morph(
      list,
      view.variables.map(({ name }) => option(name)),
    );
  fitForm(view);
}

/** @param {View} view */
function showVerdict({ verdict, picked, evidence }) {
  const headline = byId("headline");
  if (verdict) {
    const finding = verdict.isSeparated ? "are independent" : "may depend on each other";
    headline.textContent = `${picked.join(" and ")} ${finding}${evidence.length > 0 ? ", given what is observed" : ""}`;
    headline.className = verdict.isSeparated ? "separated" : "connected";
  } else {
    const first = picked.at(0);
    headline.textContent = first ? `Now click the name to test against ${first}.` : "Click the names of two variables.";
    headline.className = "hint";
  }
  morph(
    byId("reasons"),
    (verdict?.reasons ?? []).map((reason) => make("li", {}, reason)),
  );
  byId("clear-picked").hidden = picked.length === 0;
}

/**
 * @param {Slider[]} sliders
 * @param {Wishes} wishes
 */
function showSliders(sliders, wishes) {
  const controls = sliders.flatMap(({ name, low, high, step }) => [
    make("span", {}, name),
    make("input", { type: "range", name, min: low, max: high, step, "aria-label": name }),
    make("input", { type: "number", name, step: "any", "aria-label": `Value of ${name}` }),
  ]);
  morph(byId("sliders"), controls);
  for (const input of byId("sliders").querySelectorAll("input")) {
    // The reader may have moved on since this view was asked for, or be half-way through typing.
    const value = wishes.params.get(input.name) ?? String(sliders.find(({ name }) => name === input.name)?.value);
    if (input.type === "range" || input !== document.activeElement) input.value = value;
  }
  byId("params").hidden = sliders.length === 0;
}

/** @param {string} text */
function option(text) {
  return make("option", { value: text }, text);
}
