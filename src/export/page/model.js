// The costs of one event, added up over the views that are picked.
import { eachRow, exact, page, plus, ROOT, viewAt } from "./data.js";

/** @import { Cost, Scope } from "./data.js" */

/**
 * @typedef {{self: Cost, inclusive: Cost, calls: Cost}} Costs
 * @typedef {{id: number, count: Cost, cost: Cost}} Call
 *
 * @typedef {object} Frame
 * @property {number} id
 * @property {number} serial
 * @property {Frame | null} parent
 * @property {Frame[]} children Widest first.
 * @property {number} depth
 * @property {Cost} cost
 * @property {number} start The cost to its left.
 * @property {boolean} estimated
 *
 * @typedef {object} Slice
 * @property {number[]} views
 * @property {number} event
 * @property {Cost} total
 * @property {Map<number, Costs>} functions
 * @property {Frame[]} frames Parents come before their children.
 *
 * @typedef {object} Model
 * @property {Scope[]} scopes
 * @property {Slice} now
 * @property {Slice | null} before
 */

const FEW_DUMPS = 32;

/** @type {Costs} */
const NO_COSTS = { self: 0, inclusive: 0, calls: 0 };

/**
 * @param {Slice | null} slice
 * @param {number} id
 */
export function costsOf(slice, id) {
  return slice?.functions.get(id) ?? NO_COSTS;
}

/**
 * @param {number[]} views
 * @param {number} event
 */
export function sumFunctions(views, event) {
  /** @type {Map<number, Costs>} */
  const functions = new Map();
  eachRow(views, "functions", event, (cells, at, inclusive) => {
    const sum = functions.get(cells[at]) ?? NO_COSTS;
    functions.set(cells[at], {
      self: plus(sum.self, exact(cells[at + 2 + page.events.length + event])),
      inclusive: plus(sum.inclusive, inclusive),
      calls: plus(sum.calls, exact(cells[at + 1])),
    });
  });
  return functions;
}

/**
 * @param {Frame[]} frames
 * @param {Frame | null} parent
 * @param {number} id
 */
function addFrame(frames, parent, id) {
  const depth = parent ? parent.depth + 1 : 0;
  const serial = frames.length;
  /** @type {Frame} */
  const frame = { id, serial, parent, children: [], depth, cost: 0, start: 0, estimated: false };
  parent?.children.push(frame);
  frames.push(frame);
  return frame;
}

/**
 * @param {number[]} views
 * @param {number} event
 */
function sumFrames(views, event) {
  /** @type {Frame[]} */
  const frames = [];
  /** @type {Map<number, Frame>} */
  const known = new Map();
  const root = addFrame(frames, null, ROOT);
  /** @type {(parent: Frame, id: number) => Frame} */
  const childOf = (parent, id) => {
    if (views.length === 1) return addFrame(frames, parent, id);
    const key = parent.serial * (page.functions.length + 2) + id;
    const child = known.get(key) ?? addFrame(frames, parent, id);
    known.set(key, child);
    return child;
  };
  for (const view of views) {
    /** @type {Frame[]} */
    const rows = [];
    eachRow([view], "frames", event, (cells, at, cost) => {
      const frame = at && cost ? childOf(rows[cells[at]], cells[at + 1]) : root;
      rows.push(frame);
      frame.cost = plus(frame.cost, cost);
      if (cost && cells[at + 2]) frame.estimated = true;
    });
  }
  frames.forEach(placeChildren);
  return frames;
}

/** @param {Frame} frame */
function placeChildren(frame) {
  frame.children.sort((a, b) => +(a.id < 0) - +(b.id < 0) || Number(b.cost) - Number(a.cost));
  let start = frame.start;
  for (const child of frame.children) {
    child.start = start;
    start += Number(child.cost);
  }
}

/**
 * The views to draw stacks from. In a sum of processes, one program's work would be shared out
 * below another's start-up code. The dumps' own stacks avoid that, but many dumps have coarse ones.
 * @param {number[]} views
 */
function stackViews(views) {
  const { whole, dumps } = page;
  const mixed = views[0] === whole?.view && dumps.some((dump) => dump.process !== dumps[0].process);
  return mixed && dumps.length <= FEW_DUMPS ? dumps.map((dump) => dump.view) : views;
}

/**
 * @param {number[]} views
 * @param {number} event
 * @returns {Slice}
 */
function sliceOf(views, event) {
  const total = views.map((view) => exact(viewAt(view).totals[event])).reduce(plus, 0);
  const frames = sumFrames(stackViews(views), event);
  return { views, event, total, functions: sumFunctions(views, event), frames };
}

/**
 * @param {Scope[]} scopes
 * @param {number} event
 * @returns {Model}
 */
export function buildModel(scopes, event) {
  const views = scopes.map((scope) => scope.view);
  const earlier = scopes.flatMap((scope) => scope.before ?? []);
  const before = earlier.length ? sliceOf(earlier, event) : null;
  return { scopes, now: sliceOf(views, event), before };
}

/**
 * The callers or callees of a function, by their id.
 * @param {Slice} slice
 * @param {number} id
 * @param {"callers" | "callees"} direction
 */
export function neighbours(slice, id, direction) {
  const [near, far] = direction === "callees" ? [0, 1] : [1, 0];
  /** @type {Map<number, Call>} */
  const calls = new Map();
  eachRow(slice.views, "calls", slice.event, (cells, at, cost) => {
    if (cells[at + near] === id) addCall(calls, cells[at + far], exact(cells[at + 2]), cost);
  });
  return calls;
}

/**
 * @param {Map<number, Call>} calls
 * @param {number} id
 * @param {Cost} count
 * @param {Cost} cost
 */
export function addCall(calls, id, count, cost) {
  const call = calls.get(id) ?? { id, count: 0, cost: 0 };
  calls.set(id, { id, count: plus(call.count, count), cost: plus(call.cost, cost) });
}

/**
 * The functions on the way from the root to a frame.
 * @param {Frame} frame
 * @returns {number[]}
 */
export function pathOf(frame) {
  return frame.parent ? [...pathOf(frame.parent), frame.id] : [];
}

/**
 * The frame at the end of a path, or of as much of it as exists.
 * @param {Slice} slice
 * @param {number[]} path
 */
export function frameAt(slice, path) {
  let frame = slice.frames[0];
  for (const id of path) {
    const child = frame.children.find((candidate) => candidate.id === id);
    if (!child) break;
    frame = child;
  }
  return frame;
}
