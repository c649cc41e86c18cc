// A frame's colour tells its object or, in a comparison, its change.
import { baseName, fullName, minus, page } from "./data.js";
import { element } from "./dom.js";
import { costsOf, sumFunctions } from "./model.js";

/** @import { Scope } from "./data.js" */
/** @import { Model } from "./model.js" */

/**
 * @typedef {object} Palette
 * @property {(id: number) => string} of The CSS colour of a function.
 * @property {[label: string, colour: string][]} legend
 */

const HUES = [58, 240, 155, 305, 195];
const SHADES = 20;

/**
 * @param {number} hue
 * @param {number} strength From 0, which is grey, to 1.
 */
function tint(hue, strength) {
  const lightness = `calc(var(--pale) + var(--deepen) * ${strength})`;
  return `oklch(${lightness} calc(var(--chroma) * ${strength}) ${hue})`;
}

/**
 * One of seven steps from -1 to 1, always the same for one name, so that neighbours can be told apart.
 * @param {string} name
 */
function scatter(name) {
  let hash = 7;
  for (let i = 0; i < Math.min(name.length, 40); i++)
    hash = (hash * 131 + name.charCodeAt(i)) % 251;
  return (hash % 7) / 3 - 1;
}

/**
 * It goes by the whole run's first event, so that an object keeps its colour in all others.
 * @param {Scope} whole
 * @returns {Palette}
 */
export function objectPalette(whole) {
  const costs = page.objects.map(() => 0);
  for (const [id, { self }] of sumFunctions([whole.view], 0)) {
    costs[page.functions[id][3]] += Number(self);
  }
  const ranked = [...costs.keys()]
    .filter((object) => costs[object] * 2000 > Number(whole.totals[0]))
    .sort((a, b) => costs[b] - costs[a])
    .slice(0, HUES.length);
  return {
    of(id) {
      const rank = ranked.indexOf(page.functions[id][3]);
      const offset = scatter(fullName(id));
      if (rank < 0) return tint(260, 0.12);
      const strength = fullName(id).startsWith("0x") ? 0.3 : 0.66;
      return tint(HUES[rank] + offset * (rank ? 10 : 18), strength - offset * 0.1);
    },
    legend: ranked.map((object, rank) => [baseName(page.objects[object]), tint(HUES[rank], 0.7)]),
  };
}

/**
 * @param {Model} model
 * @returns {Palette}
 */
export function changePalette({ now, before }) {
  /** @param {number} id */
  const change = (id) => Number(minus(costsOf(now, id).inclusive, costsOf(before, id).inclusive));
  let largest = 1;
  for (const id of page.functions.keys()) largest = Math.max(largest, Math.abs(change(id)));
  return {
    of(id) {
      const strength = Math.sqrt(Math.abs(change(id)) / largest);
      return tint(change(id) > 0 ? 25 : 245, Math.round(strength * SHADES) / SHADES);
    },
    legend: [
      ["function costs more", tint(25, 1)],
      ["same", tint(0, 0)],
      ["less", tint(245, 1)],
    ],
  };
}

/** @param {string} colour */
export function swatch(colour) {
  const made = element("i", "swatch");
  made.style.background = colour;
  return made;
}
