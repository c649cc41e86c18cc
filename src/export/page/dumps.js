// The strip of dumps, for picking a dump, a phase or a process.
import { exact, page, plus, viewAt } from "./data.js";
import { button, byId, element, press } from "./dom.js";
import { compact, grouped, relativeDelta, share } from "./figures.js";
import { state, update } from "./state.js";

/** @import { Cost, Scope } from "./data.js" */

/** @type {Map<string, Scope[]>} */
const scopesByPick = new Map();
for (const [i, dump] of page.dumps.entries()) {
  for (const pick of [`dump:${i}`, `reason:${dump.reason}`, `process:${dump.process}`]) {
    scopesByPick.set(pick, [...(scopesByPick.get(pick) ?? []), dump]);
  }
}

/** A comparison opens with the reason that has culprits and grew most. */
function firstPick() {
  /** @type {(dump: Scope) => number} */
  const blame = ({ culprits, totals, before }) =>
    culprits?.length ? 1 + share(exact(totals[0]), exact(viewAt(before ?? 0).totals[0])) : 0;
  const blames = page.dumps.map(blame);
  return page.whole ? "" : `dump:${blames.indexOf(Math.max(...blames))}`;
}

const FIRST_PICK = firstPick();

/**
 * The scopes that a value of `state.pick` names.
 * @param {string} pick
 * @returns {Scope[]}
 */
export function pickedScopes(pick) {
  return scopesByPick.get(pick) ?? scopesByPick.get(FIRST_PICK) ?? (page.whole ? [page.whole] : []);
}

/** @param {number} step */
export function stepDump(step) {
  const picks = [...(page.whole ? [""] : []), ...page.dumps.map((_, i) => `dump:${i}`)];
  const at = Math.max(0, picks.indexOf(state.pick || FIRST_PICK));
  update({ pick: picks[(at + step + picks.length) % picks.length], zoom: "" });
}

/**
 * @param {string} className
 * @param {string} pick
 * @param {string} label
 */
function picker(className, pick, label) {
  const made = button(className, () => update({ pick, zoom: "" }), element("span", "", label));
  made.setAttribute("value", pick);
  if (className === "dump") made.append(element("small", ""));
  return made;
}

export function buildStrip() {
  const strip = byId("dumps");
  strip.hidden = page.dumps.length < 2;
  const processes = [...new Set(page.dumps.map((dump) => dump.process))];
  const phases = [...new Set(page.dumps.map((dump) => dump.reason))].filter((reason) => {
    const { length } = pickedScopes(`reason:${reason}`);
    return length > 1 && length < page.dumps.length;
  });
  /** @type {(title: HTMLElement, buttons: HTMLElement[]) => HTMLElement} */
  const group = (title, buttons) =>
    element(
      "div",
      "group",
      ...(processes.length > 1 ? [title] : []),
      element("div", "", ...buttons),
    );
  if (page.whole) {
    const totals = phases.map((reason) => picker("dump", `reason:${reason}`, `Every ${reason}`));
    strip.append(group(element("span", "process", "Run"), [picker("dump", "", "All"), ...totals]));
  }
  for (const process of processes) {
    const dumps = page.dumps.flatMap((dump, i) =>
      dump.process === process ? [picker("dump", `dump:${i}`, dump.reason || `dump ${i + 1}`)] : [],
    );
    strip.append(group(picker("process", `process:${process}`, process), dumps));
  }
}

/** @param {number} event */
export function renderStrip(event) {
  const strip = byId("dumps");
  /** @type {(scopes: Scope[]) => Cost} */
  const total = (scopes) => scopes.map((scope) => exact(scope.totals[event])).reduce(plus, 0);
  const whole = total(page.dumps);
  press(strip, scopesByPick.has(state.pick) ? state.pick : FIRST_PICK);
  for (const choice of strip.querySelectorAll("button")) {
    const scopes = pickedScopes(choice.value);
    const cost = total(scopes);
    const { before } = scopes[0];
    const figure =
      before === undefined
        ? compact(cost)
        : relativeDelta(exact(viewAt(before).totals[event]), cost);
    choice.title = `${choice.firstChild?.textContent}: ${grouped(cost)} ${page.events[event]}`;
    choice.style.setProperty("--share", `${100 * share(cost, whole)}%`);
    choice.querySelector("small")?.replaceChildren(figure);
  }
  strip.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
}
