// The flame graph, with callers above their callees.
import { swatch } from "./colour.js";
import { baseName, briefName, fullName, GAP, page, places } from "./data.js";
import { byId, element, Viewport } from "./dom.js";
import { grouped, percent, relativeDelta } from "./figures.js";
import { costsOf, frameAt, pathOf } from "./model.js";
import { Slivers } from "./slivers.js";
import { state, update } from "./state.js";

/** @import { Scene } from "./main.js" */
/** @import { Frame, Slice } from "./model.js" */

const FRAME_HEIGHT = 19;
const NARROWEST_FRAME = 2;
const NARROWEST_LABEL = 26;

/** @param {Frame} frame */
export function zoomTo(frame) {
  const target = frame.id === GAP && frame.parent ? frame.parent : frame;
  update({ zoom: pathOf(target).join("."), fn: target.id < 0 ? state.fn : String(target.id) });
}

/**
 * The cost below the frames that match, each stack counted once.
 * @param {Frame} frame
 * @param {Set<number>} matches
 * @returns {number}
 */
function matchedCost(frame, matches) {
  if (matches.has(frame.id)) return Number(frame.cost);
  return frame.children.reduce((sum, child) => sum + matchedCost(child, matches), 0);
}

export class FlameGraph {
  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.box = byId("flame");
    this.viewport = new Viewport(this.box, FRAME_HEIGHT, (first, end) => this.draw(first, end));
    /** @type {Frame[][]} The frames that are wide enough to draw, by depth. */
    this.levels = [];
    this.width = 0;
    this.zoomed = this.cursor = this.slice.frames[0];
    this.box.addEventListener("click", (event) => {
      const frame = this.frameUnder(event);
      if (frame) zoomTo(frame);
    });
    this.box.addEventListener("keydown", (event) => this.onKey(event));
    this.box.addEventListener("mousemove", (event) => this.showTip(event));
    this.box.addEventListener("mouseleave", (event) => this.showTip(event));
    byId("to-top").addEventListener("click", () => {
      this.viewport.scrollTo(0);
      this.box.focus();
    });
    byId("unzoom").addEventListener("click", () => {
      update({ zoom: "" });
      this.box.focus();
    });
  }

  /** @returns {Slice} */
  get slice() {
    const { now, before } = this.scene.model;
    return state.side === "before" && before ? before : now;
  }

  render() {
    const zoomed = frameAt(this.slice, state.zoom ? state.zoom.split(".").map(Number) : []);
    if (zoomed !== this.zoomed || !this.levels.length) {
      this.zoomed = this.cursor = zoomed;
      this.layOut();
      if (zoomed.parent) this.viewport.scrollTo(zoomed.depth - 2);
      else this.skipStem();
    }
    this.viewport.redraw();
    this.renderCaption();
    byId("tip").hidden = true;
  }

  layOut() {
    this.width = this.box.clientWidth;
    const least = (Number(this.zoomed.cost) * NARROWEST_FRAME) / this.width;
    this.levels = [];
    for (let frame = this.zoomed.parent; frame; frame = frame.parent) this.levels.unshift([frame]);
    for (let level = [this.zoomed]; level.length; ) {
      this.levels.push(level);
      level = level.flatMap((frame) => frame.children.filter((child) => child.cost >= least));
    }
    this.viewport.resize(this.levels.length);
  }

  /** Rows at the top that only lead to main, and need not be in sight at first. */
  skipStem() {
    const fork = this.levels.findIndex(([widest]) => widest.cost < 0.9 * Number(this.zoomed.cost));
    this.viewport.scrollTo(fork - 3);
    const culprit = this.scene.model.scopes[0].culprits?.[0]?.id;
    const depth = this.levels.findIndex((level) => level.some((frame) => frame.id === culprit));
    if (depth >= 0) this.viewport.reveal(depth + 2);
    this.cursor = this.levels[this.viewport.firstRow]?.[0] ?? this.zoomed;
  }

  renderCaption() {
    const { matches, palette } = this.scene;
    const { frames, total } = this.slice;
    byId("unzoom").hidden = !this.zoomed.parent;
    byId("matches").textContent = matches
      ? `Matches: ${percent(matchedCost(frames[0], matches), total)} of the graph`
      : "";
    const estimated = frames.some((frame) => frame.estimated);
    byId("honesty").textContent = estimated
      ? "Deep paths are estimates: costs are shared out along calls"
      : "Every path is as recorded";
    byId("honesty").title = estimated
      ? "Callgrind records calls between pairs of functions, not whole stacks. " +
        "Run with -V --separate-callers=N to record N callers of each."
      : "";
    const legend = palette.legend.filter(([label]) => label && label !== "???");
    byId("legend").replaceChildren(
      ...legend.map(([label, colour]) => element("span", "", swatch(colour), label)),
    );
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  draw(first, end) {
    const above = this.viewport.firstRow;
    byId("to-top").textContent = `↑ ${above} more`;
    byId("to-top").hidden = !above;
    if (!this.slice.total) return [element("p", "notice", "Nothing was counted here.")];
    if (this.width !== this.box.clientWidth) this.layOut();
    const { matches, palette, selected } = this.scene;
    const slivers = new Slivers();
    const elements = [];
    for (const frame of this.levels.slice(first, end).flat()) {
      const { left, width } = this.extent(frame);
      if (width >= NARROWEST_LABEL || frame.id === selected || frame === this.cursor) {
        elements.push(this.frameElement(frame));
      } else {
        const look = matches ? (matches.has(frame.id) ? "match" : "faded") : "";
        const fill = frame.id < 0 ? "var(--rule)" : palette.of(frame.id);
        slivers.add(look, fill, left, frame.depth * FRAME_HEIGHT, width, FRAME_HEIGHT - 1);
      }
    }
    return [slivers.picture(), ...elements];
  }

  /**
   * In pixels.
   * @param {Frame} frame
   */
  extent(frame) {
    if (frame.depth < this.zoomed.depth) return { left: 0, width: this.width - 1 };
    const scale = this.width / Number(this.zoomed.cost);
    const start = frame.start - this.zoomed.start;
    const left = Math.round(start * scale);
    return { left, width: Math.round((start + Number(frame.cost)) * scale) - left - 1 };
  }

  /** @param {Frame} frame */
  frameElement(frame) {
    const { matches, palette, selected } = this.scene;
    const { left, width } = this.extent(frame);
    const made = element("div", "frame", width < NARROWEST_LABEL ? "" : briefName(frame.id));
    made.style.cssText = `left:${left}px;top:${frame.depth * FRAME_HEIGHT}px;width:${width}px`;
    if (frame.id >= 0) made.style.setProperty("--fill", palette.of(frame.id));
    made.id = `frame-${frame.serial}`;
    made.role = "treeitem";
    made.ariaLevel = String(frame.depth + 1);
    made.classList.toggle("gap", frame.id === GAP);
    made.classList.toggle("above", frame.depth < this.zoomed.depth);
    made.classList.toggle("selected", frame.id === selected && frame.id >= 0);
    made.classList.toggle("cursor", frame === this.cursor);
    if (matches) made.classList.add(matches.has(frame.id) ? "match" : "faded");
    if (frame === this.cursor) this.box.setAttribute("aria-activedescendant", made.id);
    return made;
  }

  /**
   * @param {MouseEvent} event
   * @returns {Frame | undefined}
   */
  frameUnder({ type, clientX, clientY }) {
    if (type === "mouseleave") return undefined;
    const { x, y } = this.viewport.sheet.getBoundingClientRect();
    return this.levels[Math.floor((clientY - y) / FRAME_HEIGHT)]?.find((frame) => {
      const { left, width } = this.extent(frame);
      return clientX - x >= left && clientX - x < left + width + 1;
    });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.altKey) return;
    const { cursor, levels } = this;
    const level = levels[cursor.depth] ?? [];
    /** @type {Record<string, Frame | null | undefined>} */
    const moves = {
      ArrowUp: cursor.parent,
      ArrowDown: levels[cursor.depth + 1]?.find((frame) => frame.parent === cursor),
      ArrowLeft: level[level.indexOf(cursor) - 1],
      ArrowRight: level[level.indexOf(cursor) + 1],
    };
    if (event.key === "Enter") zoomTo(cursor);
    if (!(event.key in moves)) return;
    event.preventDefault();
    this.cursor = moves[event.key] ?? cursor;
    this.viewport.reveal(this.cursor.depth);
    update(this.cursor.id < 0 ? {} : { fn: String(this.cursor.id) }, "glide");
  }

  /** @param {Frame} frame */
  describe(frame) {
    const { now, before } = this.scene.model;
    const { total, event } = this.slice;
    const cost = `${frame.estimated ? "about " : ""}${grouped(frame.cost)}`;
    const lines = [
      element("b", "", fullName(frame.id)),
      element("p", "", `${cost} ${page.events[event]} · ${percent(frame.cost, total)}`),
    ];
    if (frame.id < 0) return lines;
    if (before) {
      const [was, is] = [before, now].map((slice) => costsOf(slice, frame.id).inclusive);
      lines.push(element("p", "", relativeDelta(was, is), " over all of its calls"));
    }
    return [...lines, element("p", "dim", places(frame.id).map(baseName).join(" · "))];
  }

  /** @param {MouseEvent} event */
  showTip(event) {
    const tip = byId("tip");
    const frame = this.frameUnder(event);
    tip.hidden = !frame;
    if (!frame) return;
    tip.replaceChildren(...this.describe(frame));
    const left = Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8);
    tip.style.translate = `${left}px ${event.clientY + 18}px`;
  }
}
