// The top of the page: what was profiled, its total and, in a comparison, the culprits.
import { briefName, fullName, page, viewAt } from "./data.js";
import { button, byId, element, press } from "./dom.js";
import { average, grouped, relativeDelta } from "./figures.js";
import { update } from "./state.js";

/** @import { Culprit } from "./data.js" */
/** @import { Model } from "./model.js" */

/** @param {string[]} warnings */
function showWarnings(warnings) {
  const sentences = warnings.map((text) => text.replace(/^the /, "The "));
  byId("warnings").replaceChildren(...sentences.map((text) => element("li", "warning", text)));
}

export function buildHeading() {
  showWarnings(page.warnings);
  document.title = `${page.title} · cgctl`;
  byId("title").textContent = byId("title").title = page.title;
  byId("facts").textContent = byId("facts").title = page.facts.join("  ·  ");
  if (page.verdict) byId("title").prepend(element("span", `verdict ${page.verdict}`, page.verdict));
  for (const [i, name] of page.events.entries()) {
    const description = page.descriptions[i];
    byId("event").append(new Option(description ? `${name} · ${description}` : name, name));
  }
}

/** @param {Culprit} culprit */
function culpritRow({ id, change, reason, path }) {
  const way = path.map(briefName).join(" › ");
  const row = button(
    "culprit",
    () => update({ fn: String(id) }),
    element("b", "", briefName(id)),
    element("span", "count worse", change),
    element("span", "", reason),
    element("span", "way dim", element("bdi", "", way)),
  );
  row.setAttribute("value", String(id));
  row.title = [fullName(id), reason, way].join("\n");
  return row;
}

/** @param {Model} model */
export function renderHeading({ scopes, now, before }) {
  const event = page.events[now.event];
  const total = [element("b", "", grouped(now.total)), ` ${event} `];
  byId("total").replaceChildren(
    ...(before
      ? [`${grouped(before.total)} → `, ...total, relativeDelta(before.total, now.total)]
      : total),
  );
  // The dumps of several processes may have served the same requests, so theirs are not added up.
  const requests = now.views.length === 1 && viewAt(now.views[0]).requests;
  if (requests) {
    const each = (before ? [before, now] : [now]).map(({ total }) => average(total, requests));
    byId("total").append(element("small", "each", `${each.join(" → ")} per request`));
  }
  /** @type {HTMLSelectElement} */ (byId("event")).value = event;

  const warnings = [...page.warnings];
  if (now.views.some((view) => viewAt(view).trimmed)) {
    warnings.push(
      "The smallest functions and calls are left out of these lists. The total is exact.",
    );
  }
  showWarnings(warnings);

  const culprits = scopes.flatMap((scope) => scope.culprits ?? []);
  byId("culprits").hidden = !culprits.length;
  byId("culprits").replaceChildren(
    element("h2", "", "Culprits"),
    element("div", "scroll", ...culprits.map(culpritRow)),
  );
}

/** @param {number} id */
export function markCulprit(id) {
  press(byId("culprits"), String(id));
}
