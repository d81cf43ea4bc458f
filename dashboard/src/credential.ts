// The browser's storage belongs to one origin, port included, which a cookie does not.
import { Watched } from "./watched.js";

const KEY = "cortex.credential";
const BROWSER = "cortex.browser";

export const IS_TEAM: boolean = document.documentElement.dataset.server === "team";

/** Names this browser until it signs out. Every key that it gets belongs to that name, and ends with it. */
export function browserName(): string {
  const name = localStorage.getItem(BROWSER) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  localStorage.setItem(BROWSER, name);
  return name;
}

function stored(): string | undefined {
  if (sessionStorage.getItem(BROWSER) !== localStorage.getItem(BROWSER)) sessionStorage.removeItem(KEY);
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined;
}

/** A session key locally and a token on the team server; or why there is none any more. */
export const credential = new Watched<{ key?: string; problem?: string }>({ key: stored() });

// Signing in or out in another tab.
addEventListener("storage", () => {
  if (stored() !== credential.value.key) credential.set({ key: stored() });
});

export function keepCredential(key: string, { beyondTab }: { beyondTab: boolean }): void {
  sessionStorage.setItem(BROWSER, browserName());
  (beyondTab ? localStorage : sessionStorage).setItem(KEY, key);
  credential.set({ key });
}

export function dropCredential(problem?: string): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  credential.set({ problem });
}

/** Also drops the tokens that other tabs keep for themselves. */
export function dropEveryCredential(): void {
  localStorage.removeItem(BROWSER);
  dropCredential();
}
