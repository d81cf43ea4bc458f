// Cortex for OpenClaw. `cortex setup openclaw` writes this file, and `cortex setup openclaw --remove` deletes it.
// It forwards what happens to the local Cortex runtime and applies the answers.
// OpenClaw runs a copy of a plugin and of all that it imports, so this one imports only Node's modules, and types.
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Installation, Payload, Reply, Where } from "../../src/hosts/openclaw/protocol.js";

/** Setup puts the real values here. */
const INSTALLATION: Installation = { command: ["cortex"], tools: [], failClosed: false };

/** OpenClaw itself blocks a tool call whose hook has taken 15 s. */
const PATIENCE_MS = { prompt: 3000, guard: 12_000, outage: 500, tool: 30_000 };
const MAX_SESSIONS = 1000;
const MAX_TEXT_CHARS = 2_000_000;

// biome-ignore lint/suspicious/noExplicitAny: the host's own objects
type Loose = any;

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

// ── The runtime ──────────────────────────────────────────────────────────────────────────────────────────────────

/** Runs a `cortex` command, and resolves with its complaint if it failed. */
function cortex(...args: string[]): Promise<string | undefined> {
  const [program = "", ...rest] = [...INSTALLATION.command, ...args];
  const { NODE_OPTIONS: _options, ...env } = process.env;
  return new Promise((done) => {
    execFile(program, rest, { env }, (error, _out, stderr) => done(error ? stderr.trim() || error.message : undefined));
  });
}

function exchange(url: string, headers: Record<string, string>, signal: AbortSignal, body?: string) {
  return new Promise<{ ok: boolean; proof: unknown; content: string }>((done, fail) => {
    const outgoing = request(url, { method: body ? "POST" : "GET", headers, signal }, (reply) => {
      const head = { ok: reply.statusCode === 200, proof: reply.headers["x-cortex-proof"] };
      text(reply).then((content) => done({ ...head, content }), fail);
    });
    outgoing.on("error", fail).end(body);
  });
}

/** Anything may hold the runtime's port, so the token and the text go only where this handshake succeeds. */
async function findRuntime(signal: AbortSignal): Promise<{ origin: string; token: string } | undefined> {
  const { CORTEX_HOME, XDG_STATE_HOME, HOME } = process.env;
  const file = resolve(
    CORTEX_HOME || join(XDG_STATE_HOME || join(HOME || homedir(), ".local/state"), "cortex"),
    "runtime",
  );
  const lines = existsSync(file) ? [...readFileSync(file, "utf8").matchAll(/^(\w+)=(.*)$/gm)] : [];
  const { host, port, token, challenge, proof } = Object.fromEntries(lines.map(([, name, value]) => [name, value]));
  if (!proof) return undefined;
  const origin = `http://${host}:${port}`;
  const health = await exchange(`${origin}/health`, { "x-cortex-challenge": challenge }, signal).catch(() => undefined);
  return health?.proof === proof ? { origin, token } : undefined;
}

let starting: Promise<string | undefined> | undefined;

function start(): Promise<string | undefined> {
  starting ??= cortex("ensure").finally(() => {
    starting = undefined;
  });
  return starting;
}

async function deliver(payload: Payload, signal: AbortSignal): Promise<Reply> {
  const running = await findRuntime(signal);
  const complaint = running ? undefined : await start();
  const runtime = running ?? (await findRuntime(signal));
  if (!runtime) throw new Error(complaint ?? "its runtime does not answer");
  const scope = process.env.CORTEX_SCOPE_ID;
  const headers = {
    authorization: `Bearer ${runtime.token}`,
    "x-cortex-pid": String(process.pid),
    ...(scope !== undefined && { "x-cortex-scope": encodeURIComponent(scope || " ") }),
  };
  const { ok, content } = await exchange(
    `${runtime.origin}/api/hooks/openclaw`,
    headers,
    signal,
    JSON.stringify(payload),
  );
  const reply = JSON.parse(content);
  if (!ok) throw new Error(reply.error);
  return reply;
}

/** One deadline covers `earlier` events, the runtime's start and the request. */
function post(payload: Payload, patience: number, earlier?: Promise<unknown>): Promise<Reply> {
  const signal = AbortSignal.timeout(patience);
  return new Promise((done, fail) => {
    signal.addEventListener("abort", () => fail(new Error("its runtime did not answer in time")));
    Promise.resolve(earlier)
      .then(() => deliver(payload, signal))
      .then(done, fail);
  });
}

// ── Whose conversation it is ─────────────────────────────────────────────────────────────────────────────────────

/** Keys of rooms, of incognito sessions, and of delegated work, which may report to a room. */
const NOT_PRIVATE = /(^|:)(group|channel|subagent|acp):|:(channel|incognito)-|@g\.us(:|$)/;

/** Memory is for one person's conversation. Where OpenClaw does not show that it is one, there is none. */
function isPrivate(api: Loose, { agentId, sessionKey }: Loose): boolean {
  if (!agentId || !sessionKey) return false;
  const key = sessionKey.toLowerCase().replace(/^agent:[^:]*:/, "");
  if (NOT_PRIVATE.test(key)) return false;
  const { session, bindings = [] } = api.runtime?.config?.current?.() ?? api.config ?? {};
  const routes = [session, ...bindings.filter((to: Loose) => to.agentId === agentId).map((to: Loose) => to.session)];
  const roomsJoinMain = key === "global" || routes.some((route) => route?.groupScope === "main");
  if (roomsJoinMain && !/(^|:)(direct|dm):/.test(key)) return false;
  const { chatType = "direct" } = api.runtime?.agent?.session?.getSessionEntry?.({ agentId, sessionKey }) ?? {};
  return chatType === "direct";
}

function whereOf(api: Loose, context: Loose): Where {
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

/** Heartbeats, scheduled jobs and other sessions' messages are nobody's prompt. */
const isFromPerson = ({ trigger = "user", inputProvenance }: Loose): boolean =>
  trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";

// ── The hooks ────────────────────────────────────────────────────────────────────────────────────────────────────

interface Session {
  where: Where;
  /** What the session's start gave. OpenClaw keeps no added text in its history, so each turn gets it again. */
  opening?: string;
  /** The person's turn that is under way. A retry builds its prompt again, and gets the same text. */
  turn?: { runId: unknown; text?: string };
  /** Tool calls whose result has not been reported. */
  running: Set<string>;
  /** Events that OpenClaw does not wait for. The next one does, to keep their order. */
  earlier?: Promise<unknown>;
}

const isText = (block: Loose): boolean => block?.type === "text";
const textOf = (content: Loose): string =>
  (Array.isArray(content) ? content.filter(isText).map((block) => block.text) : [content ?? ""])
    .join("\n")
    .slice(0, MAX_TEXT_CHARS);

/** OpenClaw evaluates this file several times in one process, and takes hooks and middleware from different copies. */
const SHARED = Symbol.for("cortex.openclaw");
(globalThis as Loose)[SHARED] ??= { sessions: new Map(), outage: false };
const shared: { sessions: Map<string, Session>; outage: boolean; failClosed?: boolean } = (globalThis as Loose)[SHARED];
const { sessions } = shared;

function registerHooks(api: Loose): void {
  const promptPatience: number = api.pluginConfig?.timeoutMs ?? PATIENCE_MS.prompt;

  function sessionOf(context: Loose): Session {
    const id = context.sessionId ?? context.sessionKey;
    // Only a prompt's context tells enough to allow memory.
    const session = sessions.get(id) ?? {
      where: whereOf(api, { ...context, sessionKey: undefined }),
      running: new Set(),
    };
    sessions.delete(id);
    sessions.set(id, session);
    if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value as string);
    return session;
  }

  /** `undefined` when the runtime failed, which is logged once for each outage. */
  async function send(session: Session, event: object, patience?: number): Promise<Reply | undefined> {
    const payload = { ...event, session: session.where } as Payload;
    try {
      const reply = await post(
        payload,
        patience ?? (shared.outage ? PATIENCE_MS.outage : PATIENCE_MS.guard),
        session.earlier,
      );
      shared.outage = false;
      shared.failClosed = reply.failClosed;
      for (const notice of reply.notices ?? []) api.logger.warn(notice);
      return reply;
    } catch (error) {
      if (shared.outage) return undefined;
      shared.outage = true;
      api.logger.warn(`Cortex: memory and guards are off, because ${messageOf(error)}. Run "cortex doctor".`);
      void cortex("log-failure", "openclaw plugin", messageOf(error));
      return undefined;
    }
  }

  async function observe(session: Session, event: object): Promise<void> {
    session.earlier = send(session, event);
    await session.earlier;
  }

  const resultOf = (
    { toolName: name, toolCallId: id }: Loose,
    args: Loose,
    result: Loose,
    failed: boolean,
  ): object => ({
    event: "PostToolUse",
    tool: { id, name, args },
    output: textOf(result?.content),
    exitCode: result?.details?.exitCode ?? undefined,
    failed,
  });

  api.on("gateway_start", () => void start());

  api.on("before_prompt_build", async (event: Loose, context: Loose) => {
    const session = sessionOf(context);
    const where = whereOf(api, context);
    if (where.projectKey !== session.where.projectKey) session.opening = undefined;
    session.where = where;
    if (!where.private || !isFromPerson(context)) {
      session.turn = undefined;
      return undefined;
    }
    if (!context.runId || session.turn?.runId !== context.runId) {
      const text = textOf(event.currentUserMessage ?? event.prompt);
      const reply = await send(
        session,
        { event: "Message", text, start: session.opening === undefined },
        promptPatience,
      );
      session.opening ??= reply?.opening;
      session.turn = { runId: context.runId, text: reply?.text };
    }
    return { appendSystemContext: session.opening || undefined, prependContext: session.turn?.text };
  });

  api.on("before_tool_call", async ({ toolName: name, toolCallId: id, toolKind, params }: Loose, context: Loose) => {
    const session = sessionOf(context);
    const reply = await send(session, { event: "PreToolUse", tool: { id, name: toolKind ?? name, args: params } });
    const unchecked = `Cortex's guards could not check this call, and guards.on_failure is "block". Tell the user to run "cortex doctor".`;
    const blockReason = reply ? reply.block : (shared.failClosed ?? INSTALLATION.failClosed) && unchecked;
    if (blockReason) return { block: true, blockReason };
    if (!toolKind) session.running.add(id);
    return undefined;
  });

  api.registerAgentToolResultMiddleware(
    async (event: Loose, context: Loose) => {
      const session = sessionOf(context);
      if (!session.running.delete(event.toolCallId)) return undefined;
      const { result } = event;
      const { output, text } = (await send(session, resultOf(event, event.args, result, event.isError === true))) ?? {};
      if (output === undefined && !text) return undefined;
      const others = result.content.filter((block: Loose) => !isText(block));
      const content = output === undefined ? result.content : [{ type: "text", text: output }, ...others];
      return { result: { ...result, content: text ? [...content, { type: "text", text }] : content } };
    },
    { runtimes: ["openclaw"] },
  );

  // A call from inside another tool passes no middleware, but the guards must still learn what it read.
  api.on("after_tool_call", async (event: Loose, context: Loose) => {
    const session = sessionOf(context);
    if (!session.running.delete(event.toolCallId)) return;
    await observe(session, resultOf(event, event.params, event.result, Boolean(event.error)));
  });

  api.on("agent_end", async ({ messages, success }: Loose, context: Loose) => {
    const session = sessionOf(context);
    session.running.clear();
    if (!session.turn || session.turn.runId !== context.runId) return;
    const last = messages.findLast(({ role }: Loose) => role === "assistant" || role === "user");
    const reply = success && last?.role === "assistant" ? textOf(last.content) : "";
    await observe(session, { event: "Stop", reply, aborted: !success });
  });

  api.on("after_compaction", async (_event: Loose, { sessionId }: Loose) => {
    const session = sessions.get(sessionId);
    if (session) await observe(session, { event: "PostCompact" });
  });

  api.on("session_end", async ({ sessionId, reason }: Loose) => {
    const session = sessions.get(sessionId);
    sessions.delete(sessionId);
    if (session) await observe(session, { event: "SessionEnd", reason });
  });
}

function toolsFor(api: Loose, context: Loose): object[] | null {
  if (!isPrivate(api, context)) return null;
  return INSTALLATION.tools.map(({ name, description, parameters }) => ({
    name,
    label: name,
    description,
    parameters,
    // Otherwise the model would have to search OpenClaw's catalogue for its memory.
    catalogMode: "direct-only",
    async execute(id: string, args: Record<string, unknown>) {
      const payload: Payload = { event: "Tool", session: whereOf(api, context), tool: { id, name, args } };
      const reply = await post(payload, PATIENCE_MS.tool).catch((error) => {
        throw new Error(`${name} failed: ${messageOf(error)}`);
      });
      return { content: [{ type: "text", text: reply.output }], details: {} };
    },
  }));
}

export default {
  id: "cortex",
  name: "Cortex",
  register(api: Loose): void {
    registerHooks(api);
    api.registerTool((context: Loose) => toolsFor(api, context), { names: INSTALLATION.tools.map(({ name }) => name) });
  },
};
