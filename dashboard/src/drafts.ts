// What was typed and not saved. It is in the browser's storage, so it outlasts the page, the tab and the runtime.
import { Watched } from "./watched.js";

const PREFIX = "cortex.draft.";

export interface Draft {
  /** What to call it, and where its form is. */
  label: string;
  link: string;
  /** The item as the writer saw it when they began. */
  revision: number;
  opened: Record<string, string>;
  changes: Record<string, string>;
}

const read = (): Record<string, Draft> =>
  Object.fromEntries(
    Object.entries(localStorage).flatMap(([key, text]) =>
      key.startsWith(PREFIX) ? [[key.slice(PREFIX.length), JSON.parse(text)]] : [],
    ),
  );

/** By a name for what is edited, such as its UUID. */
export const drafts = new Watched(read());

/** The names of those whose form is on the screen. */
export const openForms = new Watched<readonly string[]>([]);

addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && drafts.set(read()));

export function keepDraft(name: string, draft: Draft): void {
  // First, so that typing goes on when the storage is full.
  drafts.set({ ...drafts.value, [name]: draft });
  localStorage.setItem(PREFIX + name, JSON.stringify(draft));
}

export function dropDraft(name: string): void {
  const { [name]: _dropped, ...others } = drafts.value;
  localStorage.removeItem(PREFIX + name);
  drafts.set(others);
}
