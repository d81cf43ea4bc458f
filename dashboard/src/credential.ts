// The browser's storage belongs to one origin, port included, which a cookie does not.
import { Watched } from "./watched.js";

const KEY = "cortex.credential";

export const IS_TEAM: boolean = document.documentElement.dataset.server === "team";

const stored = (): string | undefined => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined;

/** A session key locally and a token on the team server; or why there is none any more. */
export const credential = new Watched<{ key?: string; problem?: string }>({ key: stored() });

// Signing in or out in another tab.
addEventListener("storage", (event) => {
  if (event.key === KEY && stored() !== credential.value.key) credential.set({ key: stored() });
});

export function keepCredential(key: string, { beyondTab }: { beyondTab: boolean }): void {
  (beyondTab ? localStorage : sessionStorage).setItem(KEY, key);
  credential.set({ key });
}

export function dropCredential(problem?: string): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  credential.set({ problem });
}
