// The page's one way to reach the library, and what the two say to each other.

/**
 * @typedef {object} Wishes
 * @property {Map<string, string | null>} evidence a state or number for each variable, or null without tables
 * @property {string[]} picked
 * @property {Map<string, string>} params
 *
 * @typedef {{kind: "revision"} | {
 *   kind: "view", evidence: [string, string | null][], picked: string[], params: [string, string][]
 * }} Request
 *
 * @typedef {object} Answer
 * @property {number} revision changes when a file is saved, and is all that a revision request gets
 * @property {string} file
 * @property {string} diagnostics
 * @property {View | null} view null while the script has an error
 *
 * @typedef {object} View
 * @property {string} graph SVG
 * @property {string[]} plots SVG
 * @property {{name: string, states: string[]}[]} variables a real one has no states
 * @property {boolean} hasTables
 * @property {{name: string, value: string | null, conflicts: boolean}[]} evidence what fits the network
 * @property {string[]} picked likewise
 * @property {{isSeparated: boolean, reasons: string[]} | null} verdict
 * @property {Slider[]} sliders
 * @property {string} notice
 * @property {string} script
 *
 * @typedef {{name: string, value: number, low: number, high: number, step: number}} Slider
 */

/**
 * @param {Request} request
 * @returns {Promise<Answer>}
 */
export async function ask(request) {
  const response = await fetch("ask", { method: "POST", body: JSON.stringify(request) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
