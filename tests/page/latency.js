// Usage: node latency.js FILE
// For bench/export.sh. Prints each action with its median time, in milliseconds, from the input
// until the browser has painted the answer.
import assert from "node:assert/strict";
import { launch, withPage } from "./browser.js";

const ROUNDS = 7;

const actions = {
  "zoom in": (page, round) =>
    page.locator("#flame").click({ position: { x: 30, y: 66 + 19 * round } }),
  "zoom out": (page) => page.locator("#unzoom").click(),
  "select a function": (page) => page.locator("#rows").click({ position: { x: 30, y: 130 } }),
  "follow a call": (page) => page.locator("button.call").first().click(),
  "sort by cost": (page) => page.locator("#columns").getByText("Inclusive").click(),
  "sort by name": (page) => page.locator("#columns").getByText("Function").click(),
  "change the event": (page) => page.keyboard.press("e"),
};

/** In the page. A timer that is set in an animation frame fires once that frame is painted. */
function watchInput() {
  window.answered = new Promise((resolve) => {
    const measure = ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    for (const type of ["click", "keydown"]) {
      addEventListener(type, measure, { capture: true, once: true });
    }
  });
}

async function timeActions(page) {
  const times = new Map(Object.keys(actions).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, act] of Object.entries(actions)) {
      const before = await page.evaluate(() => location.hash);
      await page.evaluate(watchInput);
      await act(page, round);
      times.get(name).push(await page.evaluate(() => window.answered));
      assert.notEqual(await page.evaluate(() => location.hash), before, `${name} did nothing`);
    }
  }
  for (const [name, list] of times) {
    console.log(`${name}\t${list.sort((a, b) => a - b)[ROUNDS >> 1].toFixed(1)}`);
  }
}

const browser = await launch();
try {
  await withPage(browser, process.argv[2], timeActions);
} finally {
  await browser.close();
}
