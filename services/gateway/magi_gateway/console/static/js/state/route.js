// Where the user is. Routes live in the hash, so the gateway serves a single page.

import { signal } from "/static/vendor/preact.js";

function read() {
  const [path = "", query] = location.hash.split("?");
  const [, page = "", id = "", item = ""] = path.split("/");
  return { page, id, item, query: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = signal(read());

export function followAddress() {
  addEventListener("hashchange", () => (route.value = read()));
}

/** @param {string} id */
export const caseLink = (id) => `#/cases/${id}`;

/** @param {string} id */
export const jobLink = (id) => `#/jobs/${id}`;

/** @param {string} name @param {string} [tab] */
export const councilLink = (name, tab) => `#/trust/${name}${tab ? `/${tab}` : ""}`;

/** @param {string} page @param {Record<string, string>} filters */
export function pageLink(page, filters) {
  const query = new URLSearchParams(filters);
  return query.size ? `#/${page}?${query}` : `#/${page}`;
}

/** @param {string} kind @param {string} [id] */
export const recordLink = (kind, id) => `#/records/${kind}${id ? `/${id}` : ""}`;

/** @param {string} link @param {"pushState" | "replaceState"} [how] */
export function go(link, how = "pushState") {
  history[how](null, "", link);
  route.value = read();
}
