// What a file held before a change, which a whole write does not say.
import { LRUCache } from "lru-cache";
import { smallText } from "../../edit/document.js";
import type { HookEvent } from "../../pipeline/events.js";

type ToolEvent = HookEvent<"PreToolUse" | "PostToolUse">;

const texts = new LRUCache<string, string>({
  maxSize: 4 * 1024 * 1024,
  sizeCalculation: (text, key) => text.length + key.length,
});

const keyOf = ({ session, call }: ToolEvent, path: string): string => `${session.id}\0${call.id}\0${path}`;

export function rememberBefore(event: HookEvent<"PreToolUse">): void {
  if (event.call.kind !== "change") return;
  for (const { path, op } of event.call.changes) {
    if (op !== "delete") texts.set(keyOf(event, path), smallText(path));
  }
}

/** `undefined` for a new file, a large one, and after a restart of the runtime. */
export const textBefore = (event: HookEvent<"PostToolUse">, path: string): string | undefined =>
  texts.get(keyOf(event, path));
