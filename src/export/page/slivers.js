// Frames that are too narrow for a name. They are most of a large graph, and an element for each
// would make every click slow, so those of one colour are one shape.

const SVG = "http://www.w3.org/2000/svg";

export class Slivers {
  constructor() {
    /** @type {Map<string, {look: string, fill: string, outline: string}>} */
    this.shapes = new Map();
  }

  /**
   * @param {string} look A class.
   * @param {string} fill
   * @param {[left: number, top: number, width: number, height: number]} box
   */
  add(look, fill, ...[left, top, width, height]) {
    const shape = this.shapes.get(look + fill) ?? { look, fill, outline: "" };
    shape.outline += `M${left} ${top}h${width}v${height}h${-width}z`;
    this.shapes.set(look + fill, shape);
  }

  picture() {
    const picture = document.createElementNS(SVG, "svg");
    picture.ariaHidden = "true";
    for (const { look, fill, outline } of this.shapes.values()) {
      const path = document.createElementNS(SVG, "path");
      path.setAttribute("class", `sliver ${look}`);
      path.setAttribute("d", outline);
      path.style.setProperty("--fill", fill);
      picture.append(path);
    }
    return picture;
  }
}
