// Where the plugin relies on how OpenClaw behaves, and not on what it documents. Each entry names the version on which
// it was last seen to be needed: check them when a new one comes out.
import type { Api, Context } from "./types.js";

/** 2026.9.6: the plugin is evaluated several times in one process, and hooks and middleware come from different copies. */
export function sharedByCopies<State>(initial: State): State {
  const global = globalThis as Record<symbol, State>;
  const key = Symbol.for("cortex.openclaw");
  global[key] ??= initial;
  return global[key];
}

/** Keys of rooms, of incognito sessions, and of delegated work, which may report to a room. */
const NOT_PRIVATE = /(^|:)(group|channel|subagent|acp):|:(channel|incognito)-|@g\.us(:|$)/;

/**
 * 2026.9.6: no hook is told whether a conversation is one person's, so that is read from the session's key and the
 * routing settings. Memory is only for such a conversation: where they do not show that it is one, there is none.
 */
export function isPrivate(api: Api, { agentId, sessionKey }: Context): boolean {
  if (!agentId || !sessionKey) return false;
  const key = sessionKey.toLowerCase().replace(/^agent:[^:]*:/, "");
  if (NOT_PRIVATE.test(key)) return false;
  const { session, bindings = [] } = api.runtime?.config?.current?.() ?? api.config ?? {};
  const routes = [session, ...bindings.filter((to) => to.agentId === agentId).map((to) => to.session)];
  const roomsJoinMain = key === "global" || routes.some((route) => route?.groupScope === "main");
  if (roomsJoinMain && !/(^|:)(direct|dm):/.test(key)) return false;
  const { chatType = "direct" } = api.runtime?.agent?.session?.getSessionEntry?.({ agentId, sessionKey }) ?? {};
  return chatType === "direct";
}
