import type { HookEvent } from "./events.js";

/** What a traced event is about: its command, files, arguments, prompt or reply. The dashboard bundles this file. */
export function subjectOfEvent(event: HookEvent): string {
  // Only the type and the session are kept of an event that was too large.
  if (!("call" in event)) return "text" in event ? event.text : "reply" in event ? event.reply : "";
  const { call, session } = event;
  const short = (path: string): string =>
    path.startsWith(`${session.cwd}/`) ? path.slice(session.cwd.length + 1) : path;
  if (call.kind === "shell") return call.command;
  if (call.kind === "change") return call.changes.map(({ path }) => short(path)).join("\n");
  if ("path" in call && call.path) return short(call.path);
  return Object.keys(call.args ?? {}).length > 0 ? JSON.stringify(call.args) : "";
}
