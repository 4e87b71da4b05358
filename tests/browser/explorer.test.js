// Drives `bnl explore` as a reader would. `tests/browser/run` sets BNL and CHROMIUM.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

const GRAPH = "var S, R, J, L\nS, R -> J\nJ -> L\n";
const COMMUTE = `${GRAPH}
param storms = 0.1 in [0, 1]
cpt S { storms }
cpt R { 0.2 }
cpt J | S, R { no, no: 0.1; no, yes: 0.6; yes, no: 0.7; yes, yes: 0.9 }
cpt L | J { no: 0; yes: 0.5 }
`;
const TIMED = `${COMMUTE}
var T: real
J -> T
cpt T | J { no: normal(30, sd = 4); yes: normal(50, sd = 8) }
plot P(T)
`;

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
after(() => browser.close());

explore("a click observes a state, and another takes it back", COMMUTE, async (page) => {
  await button(page, "J: yes 25.4%").click();
  await button(page, "S: yes 29.1%").waitFor();
  await button(page, "R: yes 49.6%").click();
  await button(page, "S: yes 14.3%").waitFor();
  assert.equal(await page.textContent("#script"), "query marginals(* | +J, +R)");
  await button(page, "R: yes 100%").click();
  await button(page, "Take back J = yes").click();
  await button(page, "S: yes 10.0%").waitFor();
});

explore("two picked variables are independent until their collider is observed", COMMUTE, async (page) => {
  await button(page, "pick S").click();
  await button(page, "pick R").click();
  await page.getByText("S and R are independent").waitFor();
  assert.equal(await litEdges(page), 0);
  await button(page, "L: yes 12.7%").click();
  await page.getByText("S and R may depend on each other").waitFor();
  assert.equal(await litEdges(page), 2);
  assert.match(await page.innerText("#reasons"), /collider/);
  assert.match(await page.innerText("#script"), /query S _\|_ R \| L$/);
});

explore("impossible evidence names what conflicts", COMMUTE, async (page) => {
  for (const state of ["R: yes", "J: no", "L: yes"]) await page.getByRole("button", { name: state }).click();
  await page.getByText("-J and +L never happen together").waitFor();
  assert.deepEqual(await page.locator(".conflicts").allTextContents(), ["J = no ×", "L = yes ×"]);
  await button(page, "Take back J = no").click();
  await button(page, "J: yes 100%").waitFor();
});

explore("a slider reshapes the mixture, and a real variable can be observed", TIMED, async (page) => {
  await page.getByText("0.254 × normal(50, sd = 8)").waitFor();
  await page.getByRole("slider", { name: "storms" }).fill("0.5");
  await page.getByText("0.47 × normal(50, sd = 8)").waitFor();
  assert.match(await page.innerText("#script"), /param storms = 0.5\n/);
  await button(page, "Reset").click();
  await page.getByRole("button", { name: "T: mean 35.08" }).click();
  await page.keyboard.type("40\n");
  await button(page, "J: yes 64.0%").waitFor();
});

explore("a graph without tables works from the keyboard", GRAPH, async (page) => {
  await button(page, "pick S").waitFor();
  await page.focus("#viewport");
  for (const key of ["Tab", "Enter", "Tab", "Tab", "Enter", "Tab", "Tab", "Tab", "Space"])
    await page.keyboard.press(key);
  await page.getByText("S and R may depend on each other").waitFor();
  assert.equal(await page.textContent("#script"), "query S _|_ R | J");
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), "J: observed");
});

explore("the page follows the file through a mistake, and keeps its evidence", COMMUTE, async (page, file) => {
  await button(page, "J: yes 25.4%").click();
  await writeFile(file, `${COMMUTE}cpt Q { 0.5 }\n`);
  await page.getByText("error[unknown-name]").waitFor();
  await writeFile(file, COMMUTE.replace("yes: 0.5", "yes: 0.75"));
  await button(page, "L: yes 75.0%").waitFor();
  assert.equal(await page.textContent("#diagnostics"), "");
});

const names = Array.from({ length: 150 }, (_, index) => `V${index}`);
const tree = `var ${names}\n${names
  .slice(1)
  .map((name, index) => `V${index >> 1} -> ${name}\n`)
  .join("")}`;

explore("a large graph can be searched, dragged and zoomed", tree, async (page) => {
  const node = button(page, "V149: observe");
  const place = async () => (await node.boundingBox()) ?? assert.fail("the node is not shown");
  const small = await place();
  await page.getByLabel("Find a variable").fill("v149");
  await page.keyboard.press("Enter");
  const found = await place();
  assert.ok(found.width > 2 * small.width);
  await node.hover();
  await page.mouse.down();
  await page.mouse.move(found.x + found.width / 2 - 100, found.y, { steps: 4 });
  await page.mouse.up();
  assert.ok(Math.abs((await place()).x - (found.x - 100)) < 2);
  await page.keyboard.press("+");
  assert.ok((await place()).width > 1.3 * found.width);
  await button(page, "Fit").click();
  assert.deepEqual(await place(), small);
  assert.equal(await page.textContent("#evidence"), "");
});

const MARKUP = "</svg><script>x</script>";
const marked = `var \`${MARKUP}\` { "${MARKUP}", b } "${MARKUP}"\ncpt \`${MARKUP}\` { uniform }\nplot P(\`${MARKUP}\`)\n`;

explore("markup in a name, state or label stays text", marked, async (page) => {
  await button(page, `${MARKUP}: ${MARKUP} 50.0%`).click();
  await button(page, `Take back ${MARKUP} = ${MARKUP}`).waitFor();
  assert.equal(await page.locator("#graph text", { hasText: MARKUP }).count(), 3);
  assert.equal(await page.locator("body script").count(), 0);
});

/**
 * A test on a server of its own. It also fails on an error in the page, or a breach of its security policy.
 * @param {string} title
 * @param {string} script
 * @param {(page: Page, file: string) => Promise<void>} steps
 */
function explore(title, script, steps) {
  test(title, { timeout: 120_000 }, async (context) => {
    const folder = await mkdtemp(join(tmpdir(), "bnl-"));
    const file = join(folder, "network.bn");
    await writeFile(file, script);
    const server = spawn(process.env.BNL ?? "bnl", ["explore", file], { stdio: ["ignore", "pipe", "inherit"] });
    const page = await browser.newPage();
    context.after(async () => {
      await page.close();
      server.kill();
      await rm(folder, { recursive: true });
    });
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    const [greeting] = await once(createInterface(server.stdout), "line");
    await page.goto(greeting.match(/http:\S+/)[0]);
    await steps(page, file);
    assert.deepEqual(errors, []);
  });
}

/**
 * @param {Page} page
 * @param {string} name
 */
function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

/** @param {Page} page */
function litEdges(page) {
  return page.locator('#graph path[stroke="#d55e00"]').count();
}
