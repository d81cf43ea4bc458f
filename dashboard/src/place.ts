// Where the user is. It is all in the URL's fragment, so reloading, bookmarks and the back button work.
import { useWatched, Watched } from "./watched.js";

export type Params = Record<string, string | number | boolean | undefined>;

export interface Place {
  page: string;
  /** `scope` on every page, `id` on the page of one item. */
  params: Record<string, string | undefined>;
}

function parse(hash: string): Place {
  const [, page = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(hash) ?? [];
  return { page: page || "scopes", params: Object.fromEntries(new URLSearchParams(query)) };
}

const place = new Watched(parse(location.hash));
// Unlike `hashchange`, this comes with the click itself, so nothing can act on the place that the user has left.
addEventListener("popstate", () => place.set(parse(location.hash)));

export const usePlace = (): Place => useWatched(place);

/** With its `?`, and without what is unset or empty. */
export function queryOf(params: Params): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/** A link to a page, in the current scope unless `params` names another. */
export const linkTo = (page: string, params: Params = {}): string =>
  `#/${page}${queryOf({ scope: place.value.params.scope, ...params })}`;

/** A link to this page with some parameters changed. A new filter starts again at the first page of results. */
export const linkWith = (params: Params): string =>
  linkTo(place.value.page, { ...place.value.params, offset: undefined, ...params });

export function go(link: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", link);
  place.set(parse(link));
}
