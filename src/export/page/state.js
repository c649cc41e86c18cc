// What is selected. It lives in the URL's fragment, so that links and the Back button work.
import { comparing, page } from "./data.js";

const DEFAULTS = {
  event: page.events[0] ?? "",
  /** "dump:INDEX", "reason:TEXT", "process:TEXT", or empty for everything. */
  pick: "",
  fn: "",
  /** The functions on the way to the zoomed frame, between dots. */
  zoom: "",
  search: "",
  /** A column's key; after "-" the order is reversed. */
  sort: comparing ? "self-change" : "self",
  tab: "calls",
  side: "after",
};

/** @typedef {typeof DEFAULTS} State */

const KEYS = /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS));

export const state = { ...DEFAULTS };

/** @type {() => void} */
let onChange = () => {};

function readFragment() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of KEYS) state[key] = given.get(key) ?? DEFAULTS[key];
  onChange();
}

/**
 * Calls `listener` now, and after each change.
 * @param {() => void} listener
 */
export function watchState(listener) {
  onChange = listener;
  addEventListener("hashchange", readFragment);
  readFragment();
}

/**
 * @param {Partial<State>} changes
 * @param {"step" | "glide"} [manner] Typing and arrow keys glide: they add nothing to the history.
 */
export function update(changes, manner = "step") {
  Object.assign(state, changes);
  onChange();
  const changed = KEYS.filter((key) => state[key] !== DEFAULTS[key]);
  const fragment = `#${new URLSearchParams(changed.map((key) => [key, state[key]]))}`;
  if (fragment === (location.hash || "#")) return;
  if (manner === "step") history.pushState(null, "", fragment);
  else history.replaceState(null, "", fragment);
}
