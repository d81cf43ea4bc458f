import { patiently, senderHeaders } from "../../../plugin-kit/hook-call.js";
import { Launcher } from "../../../plugin-kit/launcher.js";
import { recentEntry } from "../../../plugin-kit/recent.js";
import { messageOf } from "../../../system/errors.js";
import type { Installation, Payload, Reply, Where } from "../protocol.js";
import type { Api, Context } from "./types.js";
import { isPrivate, sharedByCopies } from "./workarounds.js";

/** Setup puts the real values here. */
export const INSTALLATION: Installation = { command: ["cortex"], tools: [], failClosed: false };

/** These are fixed limits, however well the runtime is: OpenClaw itself blocks a tool call whose hook has taken 15 s. */
export const PATIENCE_MS = { prompt: 3000, guard: 10_000, outage: 500, tool: 30_000 };

export interface Session {
  where: Where;
  /** What the session's start gave. OpenClaw keeps no added text in its history, so each turn gets it again. */
  opening?: string;
  /** The person's turn that is under way. A retry builds its prompt again, and gets the same text. */
  turn?: { runId?: string; text?: string };
  /** Tool calls whose result has not been reported. */
  running: Set<string>;
  /** Events that OpenClaw does not wait for. The next one does, to keep their order. */
  earlier?: Promise<unknown>;
}

export type Event<P = Payload> = P extends Payload ? Omit<P, "session"> : never;

export const launcher = new Launcher(INSTALLATION.command);
export const shared = sharedByCopies({
  sessions: new Map<string, Session>(),
  outage: false,
  failClosed: INSTALLATION.failClosed,
});

export function whereOf(api: Api, context: Context): Where {
  const { agentId, sessionId, sessionKey, workspaceDir, activeProjectKeys, modelProviderId, modelId } = context;
  return {
    id: sessionId ?? sessionKey ?? "unknown",
    agentId,
    cwd: workspaceDir ?? api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId),
    projectKey: activeProjectKeys?.[0],
    model: modelId && `${modelProviderId}/${modelId}`,
    private: isPrivate(api, context),
  };
}

/** A new session is not private until its first prompt, since only a prompt's context tells enough to allow memory. */
export const sessionOf = (api: Api, context: Context): Session =>
  recentEntry(shared.sessions, context.sessionId ?? context.sessionKey ?? "unknown", () => ({
    where: whereOf(api, { ...context, sessionKey: undefined }),
    running: new Set<string>(),
  }));

/** One deadline covers `earlier` events, the runtime's start and the request. */
export function post(body: Payload, patience: number, earlier?: Promise<unknown>): Promise<Reply> {
  const headers = senderHeaders(process.env, process.pid);
  return patiently(patience, async (signal) => {
    await earlier;
    const { call } = await launcher.reach(signal);
    return call<Reply>("POST", "/api/hooks/openclaw", { body, headers, signal });
  });
}

/** `undefined` when the runtime failed, which is logged once for each outage. */
export async function send(api: Api, session: Session, event: Event, patience?: number): Promise<Reply | undefined> {
  const payload = { ...event, session: session.where };
  try {
    const limit = patience ?? (shared.outage ? PATIENCE_MS.outage : PATIENCE_MS.guard);
    const reply = await post(payload, limit, session.earlier);
    shared.outage = false;
    shared.failClosed = reply.failClosed ?? INSTALLATION.failClosed;
    for (const notice of reply.notices ?? []) api.logger.warn(notice);
    return reply;
  } catch (error) {
    if (event.event === "Message" || event.event === "Stop") launcher.recover({ host: "openclaw", payload });
    if (shared.outage) return undefined;
    shared.outage = true;
    api.logger.warn(`Cortex: memory and guards are off, because ${messageOf(error)}. Run "cortex doctor".`);
    launcher.logFailure("openclaw", error);
    return undefined;
  }
}
