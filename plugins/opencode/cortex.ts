// Cortex for OpenCode. `cortex setup opencode` writes this file, and `cortex setup opencode --remove` deletes it.
// It forwards what happens to the local Cortex runtime and applies the answers; every rule lives in the runtime.
// It has to stand alone, so it imports only Node's modules, and types, which are erased when it loads.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Job, Manifest, Model, Notice, Payload, Reply, Where } from "../../src/hosts/opencode/protocol.js";

/** The command line that runs Cortex. Setup puts the real paths here. */
function executable(): string | string[] {
  return "cortex";
}

// ── The runtime ──────────────────────────────────────────────────────────────────────────────────────────────────

/** How long the runtime may stay silent before it counts as gone. A user is waiting at a prompt. */
const PATIENCE_MS = { prompt: 1200, again: 250, work: 5000 };
/** How long loading waits for a runtime that it has just started, since tools and agents can only be added then. */
const FIRST_START_MS = 10_000;
const RESTART_EVERY_MS = 10_000;
const MAX_PROMPT_CHARS = 250_000;
const MAX_SESSIONS = 1000;

// biome-ignore lint/suspicious/noExplicitAny: the host's own objects, which differ between its versions
type Loose = any;

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
const within = <T>(ms: number, work: Promise<T>): Promise<unknown> =>
  Promise.race([work, sleep(Math.max(ms, 0), undefined, { ref: false })]);

function cortexFile(variable: string, fallback: string, name: string): string {
  const { env } = process;
  const folder = env.CORTEX_HOME || join(env[variable] || join(env.HOME || homedir(), fallback), "cortex");
  const path = resolve(folder, name);
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

/** Runs a `cortex` command, and resolves with what it complained of, if it failed. */
function cortex(...args: string[]): Promise<string | undefined> {
  const [command = "", ...rest] = [executable(), args].flat();
  return new Promise((done) => {
    let complaint = "";
    const child = spawn(command, rest, { stdio: ["ignore", "ignore", "pipe"], detached: true });
    child.stderr.on("data", (chunk) => (complaint += chunk));
    child.on("error", (error) => done(`${error.message}; run "cortex setup opencode" again`));
    child.on("close", (code) => done(code === 0 ? undefined : complaint.trim() || `exit code ${code}`));
    child.unref();
  });
}

/** The runtime answered, and refused this one request. */
class Refusal extends Error {
  status = 0;
}

/** A hook's refusal of a prompt or a tool call: the only error that the host may see. */
class Blocked extends Error {}

function exchange(url: string, headers: Record<string, string>, body: string | undefined, signal: AbortSignal) {
  return new Promise<{ status: number; proof: unknown; text: string }>((done, fail) => {
    const outgoing = request(url, { method: body ? "POST" : "GET", headers }, (incoming) => {
      const chunks: Buffer[] = [];
      incoming.on("data", (chunk) => chunks.push(chunk)).on("error", fail);
      incoming.on("end", () => {
        const { statusCode: status = 0, headers } = incoming;
        done({ status, proof: headers["x-cortex-proof"], text: Buffer.concat(chunks).toString() });
      });
    });
    const giveUp = (): void => {
      fail(signal.reason);
      outgoing.destroy();
    };
    signal.addEventListener("abort", giveUp, { once: true });
    outgoing.on("error", fail).end(body);
    if (signal.aborted) giveUp();
  });
}

/** Posts to the runtime. Anything may hold its port, so the token and the text go only after the handshake. */
async function post(path: string, body: object, signal: AbortSignal): Promise<Loose> {
  const lines = cortexFile("XDG_STATE_HOME", ".local/state", "runtime").matchAll(/^(\w+)=(.*)$/gm);
  const record = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  if (!record.proof) throw new Error("it is not running");
  const origin = `http://${record.host}:${record.port}`;
  const { proof } = await exchange(`${origin}/health`, { "x-cortex-challenge": record.challenge }, undefined, signal);
  if (proof !== record.proof) throw new Error(`something else answers on port ${record.port}`);

  const scope = process.env.CORTEX_SCOPE_ID;
  const headers = {
    authorization: `Bearer ${record.token}`,
    "content-type": "application/json",
    "x-cortex-pid": String(process.pid),
    // A blank scope is an error to report, and an empty header would pass for none.
    ...(scope !== undefined && { "x-cortex-scope": encodeURIComponent(scope || " ") }),
  };
  const { status, text } = await exchange(origin + path, headers, JSON.stringify(body), signal);
  const answer = JSON.parse(text);
  if (status >= 300) throw Object.assign(new Refusal(answer.error ?? `status ${status}`), { status });
  if (typeof answer !== "object" || answer === null) throw new Error("its answer makes no sense");
  return answer;
}

/** One project's line to the runtime. Only `require` throws. */
class Link {
  /** The names of the tools that Cortex added to the host. */
  tools: string[] = [];
  /** Why the runtime is out of reach. While it is, nothing but a prompt waits for it. */
  private outage?: { hung: boolean };
  private told = false;
  private starting?: Promise<string | undefined>;
  private startedAt = 0;
  private blocks?: boolean;
  private readonly background = new Set<Promise<unknown>>();
  private readonly registered = new Set<string>();
  private readonly path: string;
  private readonly directory: string;
  private readonly show: (notice: Notice) => void;

  constructor(host: string, directory: string, show: (notice: Notice) => void) {
    this.path = `/api/hooks/${host}`;
    this.directory = directory;
    this.show = show;
  }

  /** What Cortex adds to the host here; nothing when the runtime cannot be had. */
  async manifest(): Promise<Manifest> {
    const payload: Payload = { event: "Manifest", cwd: this.directory };
    const reply = await this.revive(payload, 1000, FIRST_START_MS).catch((error) => this.lost(error));
    this.blocks = reply?.manifest?.failClosed;
    this.tools = reply?.manifest?.tools.map(({ name }) => name) ?? [];
    return reply?.manifest ?? { agents: {}, commands: {}, tools: [], schemas: {} };
  }

  /** Sends an event that a prompt waits for, until `deadline` at most if the runtime is not well. */
  async prompt(payload: Payload, deadline: number): Promise<Reply | undefined> {
    const left = Math.max(deadline - Date.now(), PATIENCE_MS.again);
    const patience = this.outage?.hung ? PATIENCE_MS.again : left;
    return this.revive(payload, patience, left).catch((error) => this.lost(error));
  }

  async send(payload: Payload): Promise<Reply | undefined> {
    if (this.outage) return undefined;
    return this.call(payload, PATIENCE_MS.work).catch((error) => this.lost(error));
  }

  /** Asks the guards about a tool call, and throws their refusal. */
  async guard(payload: Payload): Promise<Reply | undefined> {
    if (this.starting) await within(PATIENCE_MS.work, this.starting);
    const reply = await this.send(payload);
    if (reply?.block) throw new Blocked(reply.block);
    if (reply) return reply;
    if (this.outage && Date.now() - this.startedAt > RESTART_EVERY_MS) void this.start();
    if (!this.failsClosed()) return undefined;
    throw new Blocked(
      `Cortex's guards could not check this call, and guards.on_failure is "block". Tell the user to run "cortex doctor".`,
    );
  }

  /** For work that the model asked for, which fails loudly. */
  require(payload: Payload, signal?: AbortSignal): Promise<Reply> {
    return this.revive(payload, PATIENCE_MS.work, FIRST_START_MS, signal).catch((error) => {
      throw error instanceof Refusal ? error : new Error(`The Cortex runtime failed: ${messageOf(error)}`);
    });
  }

  /** Carries out what the runtime's tools ask of the host, for as long as the runtime has use for it. */
  async work(channel: string, perform: (job: Job) => Promise<unknown>): Promise<void> {
    const answer = async (job: Job): Promise<unknown> => {
      const outcome = await perform(job).then(
        (result) => ({ result }),
        (error) => ({ error: messageOf(error) }),
      );
      return this.send({ event: "JobDone", channel, id: job.id, ...outcome });
    };
    for (;;) {
      const jobs = (await this.send({ event: "Jobs", channel }))?.jobs;
      if (!jobs) return;
      for (const job of jobs) void answer(job);
    }
  }

  keepPrompt(session: string, text: string): void {
    this.keep(session, "prompts", "/api/prompts", { content: text.slice(0, MAX_PROMPT_CHARS) });
  }

  keepTaskResult(session: string, content: string): void {
    const memory = { title: "Passive capture from task", type: "passive", scope: "project", content };
    this.keep(session, "replies", "/api/observations", memory);
  }

  /** Ends a primary session's record. One that was never registered, or has ended, is no fault. */
  async endSession(session: string): Promise<void> {
    await Promise.all(this.background);
    await this.store(`/api/sessions/${encodeURIComponent(session)}/end`, {}, 404, 409).catch(() => undefined);
    this.registered.delete(session);
  }

  /** Runs `work` off the host's path. `flush` waits for it. */
  later(work: Promise<unknown>): void {
    const tracked = work.catch((error) => this.report(error)).finally(() => this.background.delete(tracked));
    this.background.add(tracked);
  }

  async flush(): Promise<void> {
    await within(this.outage?.hung ? 0 : PATIENCE_MS.work, Promise.all(this.background));
  }

  /** A throw in one of the host's hooks would fail the user's turn. */
  bestEffort(hook: (...args: Loose[]) => Promise<unknown>) {
    return async (...args: Loose[]): Promise<void> => {
      await hook(...args).catch((error) => {
        if (error instanceof Blocked) throw error;
        this.report(error);
      });
    };
  }

  report(error: unknown): void {
    void cortex("log-failure", "opencode plugin", messageOf(error));
  }

  private keep(session: string, kind: "prompts" | "replies", path: string, fields: object): void {
    const store = async (): Promise<void> => {
      await this.starting;
      if (this.outage) return;
      const { directory } = this;
      const settings = await this.store("/api/project", { directory, scope_id: process.env.CORTEX_SCOPE_ID });
      const project = settings.scope_id;
      this.blocks = settings.guards.on_failure === "block";
      if (!this.registered.has(session)) await this.store("/api/sessions", { id: session, project, directory }, 409);
      this.registered.add(session);
      if (settings.capture[kind]) await this.store(path, { ...fields, project, session_id: session });
    };
    // The session may have been purged, so the next text registers it again.
    const failed = (error: unknown): never => {
      this.registered.delete(session);
      throw error;
    };
    this.later(store().catch(failed));
  }

  private store(path: string, body: object, ...harmless: number[]): Promise<Loose> {
    return post(path, body, AbortSignal.timeout(PATIENCE_MS.work)).catch((error) => {
      if (!(error instanceof Refusal && harmless.includes(error.status))) throw error;
    });
  }

  /** A user's hook command may take minutes, so a call has no time limit. The runtime must answer pings meanwhile. */
  private async call(payload: Payload, patience: number, signal?: AbortSignal): Promise<Reply> {
    const giveUp = new AbortController();
    const hang = Object.assign(new Error("it does not answer"), { name: "Hang" });
    const watchdog = setTimeout(() => giveUp.abort(hang), patience);
    const ping = (): unknown =>
      post(this.path, { event: "Ping" }, giveUp.signal).then(
        (reply) => reply.alive && !giveUp.signal.aborted && watchdog.refresh(),
        () => undefined,
      );
    const pings = setInterval(ping, patience / 4);
    const cancel = (): void => giveUp.abort(new Refusal("cancelled"));
    signal?.addEventListener("abort", cancel);
    try {
      const reply: Reply = await post(this.path, { ...payload, cortex_env: process.env }, giveUp.signal);
      this.outage = undefined;
      this.told = false;
      for (const notice of reply.notices ?? []) this.show(notice);
      return reply;
    } finally {
      signal?.removeEventListener("abort", cancel);
      clearTimeout(watchdog);
      clearInterval(pings);
      giveUp.abort();
    }
  }

  /** As `call`, but a dead runtime is started, and given `startMs` to come up. */
  private async revive(payload: Payload, patience: number, startMs: number, signal?: AbortSignal): Promise<Reply> {
    const deadline = Date.now() + startMs;
    try {
      return await this.call(payload, patience, signal);
    } catch (error) {
      if (error instanceof Refusal || (error as Error).name === "Hang") throw error;
      const starting = this.start();
      const started = starting.then((complaint) => complaint ?? true);
      const outcome = await within(deadline - Date.now() - PATIENCE_MS.again, started);
      if (outcome !== true) throw new Error(typeof outcome === "string" ? outcome : "it is still starting");
      // A tool that lost its runtime midway may have done its work already.
      if (payload.event === "Tool" && (error as Loose).code === "ECONNRESET") throw error;
      return this.call(payload, Math.min(patience, Math.max(deadline - Date.now(), PATIENCE_MS.again)), signal);
    }
  }

  private start(): Promise<string | undefined> {
    this.startedAt = Date.now();
    this.starting ??= cortex("ensure").then((complaint) => {
      this.starting = undefined;
      if (!complaint) this.outage = undefined;
      return complaint;
    });
    return this.starting;
  }

  private lost(error: unknown): undefined {
    if (!(error instanceof Refusal)) this.outage = { hung: (error as Error).name === "Hang" };
    if (this.told) return;
    this.told = true;
    const guards = this.failsClosed() ? "tool calls are refused" : "its guards are off";
    const message = `The Cortex runtime has failed (${messageOf(error)}), so ${guards} until it is back. See "cortex doctor".`;
    this.show({ level: "warning", message });
    this.report(`the runtime failed: ${messageOf(error)}`);
  }

  /** The runtime's word where it has given one; else the user's own setting, read without it. */
  private failsClosed(): boolean {
    const variable = process.env.CORTEX_GUARDS_ON_FAILURE;
    if (variable) return variable === "block";
    if (this.blocks !== undefined) return this.blocks;
    const stringsAndComments = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
    const settings = cortexFile("XDG_CONFIG_HOME", ".config", "config.jsonc").replace(stringsAndComments, "$1");
    return /"on_failure"\s*:\s*"block"/.test(settings);
  }
}

// ── What both versions of OpenCode share ─────────────────────────────────────────────────────────────────────────

/** What the plugin knows of one of OpenCode's sessions. */
interface Thread {
  id: string;
  /** The id of the user's own session: `id`, except in a sub-agent. */
  root?: string;
  parent?: string;
  /** Created in this process, rather than resumed. */
  fresh?: boolean;
  /** `SessionStart` has been delivered. */
  started?: boolean;
  agent?: string;
  model?: Model;
  usage: { tokens?: number; limit?: number };
  /** Model parameters that were set for the whole turn. */
  turnParams?: Reply["turnParams"];
  /** The model is given a patch tool and no `edit`. */
  patches?: boolean;
  /** This turn was started by Cortex. */
  continued?: boolean;
  /** Text for the next request, asked for at a moment when there was no message to put it in. */
  carried?: Promise<string | undefined>;
}

class Threads<T extends Thread> {
  readonly all = new Map<string, T>();
  private readonly link: Link;
  private readonly cwd: string;
  private readonly parentOf: (id: string) => Promise<string | undefined>;

  constructor(link: Link, cwd: string, parentOf: (id: string) => Promise<string | undefined>) {
    this.link = link;
    this.cwd = cwd;
    this.parentOf = parentOf;
  }

  get(id: string): T {
    const thread = this.all.get(id) ?? ({ id, usage: {} } as T);
    this.all.delete(id);
    this.all.set(id, thread);
    if (this.all.size > MAX_SESSIONS) this.all.delete(this.all.keys().next().value as string);
    return thread;
  }

  async where(thread: T): Promise<Where> {
    if (!thread.root) {
      thread.parent ??= await this.parentOf(thread.id);
      thread.root = thread.parent ? (await this.where(this.get(thread.parent))).id : thread.id;
    }
    const { id, root, agent, model, usage, patches } = thread;
    const own = this.link.tools.filter((name) => !(patches && name === "edit"));
    return {
      id: root,
      subagent: root === id ? undefined : id,
      agent,
      model,
      usage,
      cwd: this.cwd,
      own,
    };
  }

  /** Runs the hooks for a prompt and keeps it. The reply's `text` is all that is to be added to the prompt. */
  async prompt(thread: T, message: { text: string; id?: string; synthetic: boolean; variant?: string }) {
    const deadline = Date.now() + PATIENCE_MS.prompt;
    const session = await this.where(thread);
    const start = thread.started ? undefined : thread.fresh ? "startup" : "resume";
    const reply = await this.link.prompt({ event: "Message", session, start, ...message }, deadline);
    if (reply) thread.started = true;
    if (reply?.block) {
      thread.carried = Promise.resolve(reply.text);
      throw new Blocked(reply.block);
    }
    if (!message.synthetic && !session.subagent && message.text.trim()) this.link.keepPrompt(thread.id, message.text);
    thread.continued = message.synthetic;
    thread.turnParams = { ...(message.synthetic && thread.turnParams), ...reply?.turnParams };
    thread.agent = reply?.agent ?? thread.agent;
    thread.model = reply?.model ?? thread.model;
    return reply;
  }

  /** Resolves with the text that has to reach the model from now on. */
  async compacted(thread: T): Promise<string | undefined> {
    thread.usage.tokens = undefined;
    return (await this.link.send({ event: "PostCompact", session: await this.where(thread) }))?.text;
  }

  async end(thread: T, reason: string): Promise<void> {
    if (!thread.started) return;
    thread.started = thread.fresh = false;
    await this.link.send({ event: "SessionEnd", session: await this.where(thread), reason });
  }

  async deleted(id: string): Promise<void> {
    const thread = this.all.get(id);
    if (!thread) return;
    if (thread.root === id) await this.link.endSession(id);
    await this.end(thread, "deleted");
    this.all.delete(id);
  }

  async close(): Promise<void> {
    for (const thread of [...this.all.values()]) this.link.later(this.end(thread, "exit"));
    await this.link.flush();
  }
}

const joined = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join("\n\n");

const tokensOf = ({ input, output, cache }: Loose): number | undefined =>
  input + output + cache.read + cache.write || undefined;

const isImage = (item: Loose): boolean => (item.mime ?? item.mimeType)?.startsWith("image/") ?? false;

const imagesOf = (items: Loose[]) =>
  items.filter(isImage).flatMap(({ mime, mimeType, data, url, uri }) => {
    const base64 = data ?? /^data:[^,]*;base64,(.*)/s.exec(url ?? uri)?.[1];
    return base64 ? { mime: mime ?? mimeType, base64 } : [];
  });

/** Gives a tool's description as the hooks want it. They are asked once, since providers cache the answer. */
function describer(link: Link) {
  const known = new Map<string, string>();
  return async (session: Where, name: string, description: string): Promise<string> => {
    const key = name + description;
    if (!known.has(key) && !link.tools.includes(name)) {
      const reply = await link.send({ event: "ToolDefinition", session, name, description });
      if (reply) known.set(key, reply.output ?? description);
    }
    return known.get(key) ?? description;
  };
}

/** Runs the tools that Cortex contributes, and meanwhile does what they ask of the host. */
function toolRunner(link: Link, perform: (job: Job, call: Loose) => Promise<unknown>) {
  const channel = crypto.randomUUID();
  const calls = new Map<string, Loose>();
  let working: Promise<void> | undefined;
  return async (session: Where, name: string, args: Loose, call: Loose, signal: AbortSignal) => {
    const id = crypto.randomUUID();
    calls.set(id, call);
    try {
      await link.require({ event: "Ping" });
      working ??= link
        .work(channel, (job) => {
          const asker = job.op === "ask" ? calls.get(job.call) : {};
          return perform(job, asker).catch((error) => {
            asker.refusal = error;
            throw error;
          });
        })
        .finally(() => (working = undefined));
      const reply = await link.require({ event: "Tool", session, channel, tool: { id, name, args } }, signal);
      if (!reply.result) throw new Error(reply.block);
      return reply.result;
    } catch (error) {
      // The host knows its own refusal of a permission, and ends the turn on it.
      throw call.refusal ?? error;
    } finally {
      calls.delete(id);
    }
  };
}

// ── OpenCode 1 ───────────────────────────────────────────────────────────────────────────────────────────────────

interface Thread1 extends Thread {
  busy?: boolean;
  /** The agent's model was asked in this run of the loop, which so was no compaction or shell command. */
  asked?: boolean;
  /** The latest assistant message, and the text of its parts. */
  last?: { id: string; finish?: string; texts: Map<string, string> };
  /** The model of the user's last prompt. OpenCode remembers the model that a prompt names, so Cortex's name this one. */
  chosen?: Model;
  variant?: string;
  error?: Loose;
  /** The turn went on after a failed request, and its latest stop was a regular one. */
  recovered?: boolean;
  finished?: boolean;
  /** The plugin itself is interrupting the turn, to go on with it. */
  interrupting?: boolean;
  /** The hooks are being asked about a failed request; a reply means that they have taken over. */
  deciding?: Promise<Reply | undefined>;
  /** The parent's `task` call is waiting for the turns that hooks added. */
  awaited?: boolean;
  summarising?: boolean;
  compactionQueued?: () => void;
  /** Calls that passed the guards and have not been reported as done. */
  running?: Set<string>;
  /** The handling of the latest stop, with any turn that follows from it, and how many are under way. */
  settling?: Promise<void>;
  holds?: number;
  held?: boolean;
}

type Retry = Payload<"ModelError">["retry"];

/** The host's own requests, which hooks have no say in. */
const UTILITY_AGENTS = ["title", "summary", "compaction"];

/** Ids sort by time, so one that extends the last part's comes right after it. */
function addedPart({ info, parts }: Loose, text: string): Loose {
  const id = `${parts.at(-1)?.id ?? `prt_${info.id}`}c`;
  return { id, sessionID: info.sessionID, messageID: info.id, type: "text", text, synthetic: true };
}

function outline({ info, parts }: Loose) {
  const shape = ({ type, callID, state, metadata }: Loose) => {
    if (type === "tool") return { type, callId: callID, answered: ["completed", "error"].includes(state.status) };
    if (type !== "reasoning") return type === "text" ? { type } : [];
    const { signature, redactedData } = metadata?.anthropic ?? metadata?.bedrock ?? {};
    return { type: "thinking", signed: Boolean(signature ?? redactedData) };
  };
  return { id: info.id, role: info.role, parts: parts.flatMap(shape) };
}

function repair(messages: Loose[], repairs: Reply["repairs"] = []): void {
  for (const step of repairs) {
    const message = messages.find(({ info }) => info.id === step.messageId);
    if (!message) continue;
    if (step.repair === "answerTool") {
      const part = message.parts.find((part: Loose) => part.callID === step.callId);
      if (part) part.state = { ...part.state, status: "error", error: step.text };
      continue;
    }
    const thinking = message.parts.filter((part: Loose) => part.type === "reasoning");
    const rest = message.parts.filter((part: Loose) => part.type !== "reasoning");
    if (step.repair === "thinkingFirst") rest.splice(rest[0]?.type === "step-start" ? 1 : 0, 0, ...thinking);
    message.parts = rest;
  }
}

/** A built-in tool's result has `output` and `attachments`; an MCP tool's has `content`. */
function readResult({ output, attachments = [], content = [] }: Loose) {
  const texts = content.flatMap((item: Loose) => (item.type === "text" ? item.text : []));
  return { output: output ?? texts.join("\n\n"), images: imagesOf([...attachments, ...content]) };
}

/** A tool's output with what hooks made of it, or `undefined` when they left it alone. */
const shownOf = (original: string, { output, text }: Reply = {}): string | undefined =>
  output === undefined && !text ? undefined : joined(output ?? original, text);

function writeResult(result: Loose, output: string | undefined, images: Reply["images"]): void {
  if (typeof result.output !== "string") {
    const kept = result.content.filter(
      (item: Loose) => !(item.type === "text" && output !== undefined) && !(item.type === "image" && images),
    );
    const added = images?.map(({ mime, base64 }) => ({ type: "image", mimeType: mime, data: base64 })) ?? [];
    result.content = [...(output === undefined ? [] : [{ type: "text", text: output }]), ...kept, ...added];
    return;
  }
  result.output = output ?? result.output;
  const old: Loose[] = result.attachments?.filter(isImage) ?? [];
  if (!images || old.length === 0) return;
  result.attachments = [
    ...result.attachments.filter((item: Loose) => !isImage(item)),
    ...images
      .slice(0, old.length)
      .map(({ mime, base64 }, index) => ({ ...old[index], mime, url: `data:${mime};base64,${base64}` })),
  ];
}

async function server({ client, directory, worktree }: Loose) {
  const headless =
    process.argv.includes("run") && !process.argv.some((word) => /^(-i|--interactive|--mini)$/.test(word));
  const show = ({ message, level = "info" }: Notice): void => {
    if (headless) process.stderr.write(`${message}\n`);
    else client.tui.showToast({ body: { message, variant: level, duration: 10_000 } }).catch(() => undefined);
  };
  const api = async (method: string, id: string | undefined, body?: object): Promise<Loose> => {
    const { data, error } = await client.session[method]({ path: { id }, body });
    if (error) throw new Error(error.data?.message ?? error.message ?? JSON.stringify(error));
    return data;
  };
  const savePart = (part: Loose): Promise<unknown> =>
    client._client.patch({ url: `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`, body: part });

  const link = new Link("opencode", directory, show);
  const threads = new Threads<Thread1>(
    link,
    directory,
    async (id) => (await api("get", id).catch(() => ({}))).parentID,
  );
  const manifest = await link.manifest();
  const describe = describer(link);
  let config: Loose = {};
  let latest: Thread1 | undefined;
  let latestRoot: Thread1 | undefined;
  let summarising: Thread1 | undefined;

  const toolPayload = async (thread: Thread1, id: string, name: string, args: Loose) => ({
    session: await threads.where(thread),
    tool: { id, name, args: args ?? {} },
    servers: Object.keys(config.mcp ?? {}),
  });
  const replyOf = (thread: Thread1): string => [...(thread.last?.texts.values() ?? [])].join("\n\n");
  const busyBelow = (thread: Thread1): Thread1[] =>
    [...threads.all.values()].filter(
      (other) => other !== thread && [other.root, other.parent].includes(thread.id) && (other.busy || other.holds),
    );

  /** Waits until a thread has stopped for good, through any turns that hooks add. */
  async function settled(thread: Thread1): Promise<void> {
    for (let seen: unknown; seen !== thread.settling; await seen) seen = thread.settling;
  }

  /**
   * `opencode run` exits when it sees its session go idle, which would leave no time to continue or to recover.
   * So while a stop is being handled, the idle event is shown to it as busy, and is sent again at the end.
   */
  function hold(thread: Thread1, work: () => Promise<void>): void {
    thread.holds = (thread.holds ?? 0) + 1;
    thread.settling = work()
      .catch((error) => link.report(error))
      .then(() => {
        thread.holds = (thread.holds ?? 1) - 1;
        const root = threads.get(thread.root ?? thread.id);
        // A background sub-agent that has just finished is about to wake its parent, or to make room for the next.
        if (root.held) setTimeout(() => release(root), root === thread ? 0 : 1000);
      });
  }

  function release(thread: Thread1): void {
    if (!thread.held || thread.holds || thread.busy || busyBelow(thread).length > 0) return;
    thread.held = false;
    // On a session that is not running, this does nothing but announce that it is idle.
    link.later(api("abort", thread.id));
  }

  async function goOn(thread: Thread1, reply: Reply): Promise<void> {
    if (reply.compact) await api("summarize", thread.id, { ...thread.model, auto: false });
    if (!reply.prompt || thread.busy) return;
    const parts = [{ type: "text", text: reply.prompt, synthetic: true }];
    thread.model = reply.model ?? thread.model;
    await api("prompt", thread.id, { parts, agent: thread.agent, model: thread.chosen, variant: thread.variant });
  }

  /** Asks the hooks about a failed request. Where they take over, it ends the host's own attempts and returns their word. */
  async function decide(thread: Thread1, error: Loose, retry: Retry): Promise<Reply | undefined> {
    const { message, statusCode, responseHeaders } = error.data ?? {};
    const hostCompacts = error.name === "ContextOverflowError" && thread.busy;
    const reply = await link.send({
      event: "ModelError",
      session: await threads.where(thread),
      error: { name: error.name, message, status: statusCode, headers: responseHeaders },
      retry,
      retrying: Boolean(retry ?? hostCompacts),
    });
    thread.recovered ||= Boolean(reply?.prompt ?? hostCompacts);
    if (!reply?.prompt && !reply?.block) return undefined;
    thread.interrupting = true;
    await api("abort", thread.id).finally(() => (thread.interrupting = false));
    return reply;
  }

  async function failed(thread: Thread1, error: Loose, retry?: Retry): Promise<void> {
    thread.deciding = decide(thread, error, retry).finally(() => (thread.deciding = undefined));
    const reply = await thread.deciding;
    if (reply?.prompt && !reply.block) return goOn(thread, reply);
    if (reply?.block) show({ level: "error", message: reply.block });
    if (reply?.block && headless) process.exitCode = 1;
    if (thread.parent && !thread.busy) await threads.end(thread, "failed");
  }

  async function stopped(thread: Thread1, error: Loose): Promise<void> {
    if (error && error.name !== "MessageAbortedError") return failed(thread, error);
    // A loop that ends on a tool call was ended by the user, who refused a permission or a question.
    const aborted = Boolean(error) || !thread.last?.finish || thread.last.finish === "tool-calls";
    thread.finished = !aborted;
    // The host has let go of a sub-agent that hooks continued, and would leave it running.
    for (const child of aborted ? busyBelow(thread) : []) if (child.awaited) link.later(api("abort", child.id));
    const session = await threads.where(thread);
    const backgroundTasks = busyBelow(thread).length;
    const stop = { session, reply: replyOf(thread), aborted, continued: thread.continued, backgroundTasks };
    const reply = await link.send({ event: "Stop", ...stop });
    if (reply) await goOn(thread, reply);
    if (session.subagent && !reply?.prompt) await threads.end(thread, "done");
  }

  function statusChanged(thread: Thread1, status: Loose): void {
    if (status.type === "retry") {
      const retry = { attempt: status.attempt, delayMs: status.next - Date.now() };
      if (!thread.asked) return;
      hold(thread, () => failed(thread, { data: { message: status.message } }, retry));
    } else if (status.type === "busy") {
      if (!thread.busy) thread.error = undefined;
      thread.busy = true;
      thread.finished = false;
    } else {
      const { asked, busy } = thread;
      const error = busy ? thread.error : undefined;
      Object.assign(thread, { busy: false, asked: false, error: undefined });
      if ((asked || error) && !thread.interrupting) hold(thread, () => stopped(thread, error));
      if (!headless || thread.root !== thread.id) return;
      thread.held = Boolean(thread.holds);
      if (thread.held) status.type = "busy";
    }
  }

  function observe(type: string, event: Loose): void {
    const id = event.sessionID ?? event.info?.id;
    if (type === "session.created") Object.assign(threads.get(id), { fresh: true, parent: event.info.parentID });
    // The host would start its MCP servers, Cortex's among them, only once the first request is waiting for their tools.
    if (type === "session.created") void client.mcp?.status().catch(() => undefined);
    const thread = threads.all.get(id);
    if (!thread) return;
    const { info, part, error } = event;
    if (type === "session.status") statusChanged(thread, event.status);
    else if (type === "session.deleted") link.later(threads.deleted(id));
    else if (type === "session.compacted") thread.carried = threads.compacted(thread);
    else if (type === "session.error" && error?.name === "ContextOverflowError" && config.compaction?.auto !== false)
      hold(thread, () => failed(thread, error));
    else if (type === "session.error") thread.error = error;
    else if (type === "message.updated" && info.role === "assistant" && !info.summary) {
      if (!thread.last || info.id > thread.last.id) thread.last = { id: info.id, texts: new Map() };
      if (info.id !== thread.last.id) return;
      thread.last.finish = info.finish;
      thread.usage.tokens = tokensOf(info.tokens) ?? thread.usage.tokens;
    } else if (type === "message.part.updated") {
      if (part.type === "compaction") thread.compactionQueued?.();
      if (part.type === "text" && part.messageID === thread.last?.id) thread.last?.texts.set(part.id, part.text);
    } else if ((type === "permission.asked" || type === "question.asked") && !headless) {
      const reason = type === "question.asked" ? "question" : "permission";
      const message = event.questions?.[0]?.question ?? `${event.permission}: ${event.patterns?.join(", ")}`;
      link.later(threads.where(thread).then((session) => link.send({ event: "Attention", session, reason, message })));
    }
  }

  /** In mid-turn: the loop takes up a queued compaction at its next step, and goes on after it. */
  async function compactSoon(thread: Thread1): Promise<void> {
    const queued = new Promise<void>((done) => (thread.compactionQueued = done));
    const finished = api("summarize", thread.id, { ...thread.model, auto: true }).catch((error) => link.report(error));
    await Promise.race([queued, finished]);
  }

  async function perform(job: Job, call: Loose): Promise<unknown> {
    if (job.op === "ask") return call.ask(job.request);
    if (job.op === "create") {
      const { parent: parentID, title, agent } = job;
      const agents: Loose[] = (await client.app.agents()).data;
      if (agent && !agents.some(({ name }) => name === agent)) throw new Error(`Unknown agent type: ${agent}`);
      const rules: Loose[] = (await api("get", parentID)).permission ?? [];
      const inherited = rules.filter((rule) => rule.action === "deny" || rule.permission === "external_directory");
      return (
        await api("create", undefined, { parentID, title, permission: [...inherited, ...(job.permission ?? [])] })
      ).id;
    }
    if (job.op === "abort") return api("abort", job.session);
    const thread = threads.get(job.session);
    if (job.op === "wake") {
      while (thread.holds && !thread.busy) await thread.settling;
      if (!thread.busy) hold(thread, () => stopped(thread, undefined));
      return;
    }
    if (job.op === "prompt") {
      const { text, synthetic, agent = thread.agent, model, variant, noReply } = job;
      const parts = [{ type: "text", text, synthetic }];
      const body = {
        parts,
        agent,
        model:
          model ??
          (synthetic ? thread.chosen : undefined) ??
          (config.agent[agent ?? ""]?.model ? undefined : job.inherit),
        variant,
        noReply,
      };
      const prompted = api("prompt", thread.id, body);
      hold(thread, () => prompted.catch(() => undefined));
      await prompted;
      if (!noReply) await settled(thread);
    }
    const messages = (await api("messages", thread.id)).map(({ info, parts }: Loose) => ({
      role: info.role,
      text: parts.flatMap((part: Loose) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n\n"),
      tools: parts.flatMap((part: Loose) => part.tool ?? []),
      error: info.error && (info.error.data?.message ?? info.error.name),
    }));
    return { busy: Boolean(thread.busy || thread.holds), messages };
  }

  const runTool = toolRunner(link, perform);
  const tool = manifest.tools.map(({ name, description }) => {
    const execute = async (args: Loose, call: Loose) => {
      const session = { ...(await threads.where(threads.get(call.sessionID))), worktree };
      return runTool(session, name, args, call, call.abort);
    };
    // The real schema goes in at `tool.definition`: given here, every argument would be required.
    return [name, { description, args: {}, execute }];
  });

  const hooks = {
    async config(settings: Loose) {
      config = settings;
      config.command = { ...manifest.commands, ...config.command };
      config.agent ??= {};
      for (const [name, agent] of Object.entries(manifest.agents))
        config.agent[name] = { ...agent, ...config.agent[name] };
    },

    async event({ event }: Loose) {
      if (event.properties) observe(event.type, event.properties);
    },

    async dispose() {
      // `opencode run` fails for any error that it saw, even one that the turn got over.
      if (headless && latestRoot?.recovered && latestRoot.finished) process.exitCode = 0;
      await threads.close();
    },

    async "chat.message"({ sessionID }: Loose, { message, parts }: Loose) {
      const thread = threads.get(sessionID);
      const { providerID, modelID, variant } = message.model;
      const texts = parts.filter((part: Loose) => part.type === "text");
      const typed = texts.filter((part: Loose) => !part.synthetic);
      const synthetic = texts.length === parts.length && typed.length === 0;
      const model = { providerID, modelID };
      const sameTurn = synthetic && isDeepStrictEqual(model, thread.chosen);
      Object.assign(thread, { agent: message.agent, variant }, !sameTurn && { model, chosen: model });
      const text = (synthetic ? texts : typed).map((part: Loose) => part.text).join("\n");
      const reply = await threads.prompt(thread, { text, id: message.id, synthetic, variant }).catch((error) => {
        if (error instanceof Blocked) show({ level: "error", message: error.message });
        throw error;
      });
      latest = thread;
      if (thread.root === thread.id) latestRoot = thread;
      if (reply?.text) parts.push(addedPart({ info: message, parts }, reply.text));
      message.agent = thread.agent;
      message.model = { ...thread.model, variant };
    },

    async "chat.params"({ sessionID, agent, model }: Loose, request: Loose) {
      if (UTILITY_AGENTS.includes(agent)) return;
      const thread = threads.get(sessionID);
      // A quick retry must not overtake the decision about the failure before it.
      if (await thread.deciding?.catch(() => undefined)) return;
      // OpenCode's own rule for the models that get `apply_patch` in place of any tool named `edit`.
      thread.patches = /gpt-/.test(model.api.id) && !/oss|gpt-4/.test(model.api.id);
      // An error that the loop went on after, such as a skill that would not load, did not end the turn.
      const current = { providerID: model.providerID, modelID: model.id };
      Object.assign(thread, { asked: true, error: undefined, agent, model: current });
      thread.usage.limit = model.limit?.input || model.limit?.context || undefined;
      const { temperature, topP, maxOutputTokens, options } = request;
      const reply = await link.send({
        event: "Params",
        session: await threads.where(thread),
        params: { temperature, topP, maxOutputTokens, effort: thread.variant ?? options.reasoningEffort },
        turnParams: thread.turnParams,
        variants: model.variants,
        model: {
          family: model.family,
          capabilities: model.capabilities,
          limit: model.limit,
          effort: model.options?.reasoningEffort,
        },
      });
      for (const [target, changes] of [
        [request, reply?.params],
        [options, reply?.options],
      ]) {
        for (const [name, value] of Object.entries(changes ?? {})) target[name] = value ?? undefined;
      }
    },

    async "tool.definition"({ toolID }: Loose, definition: Loose) {
      definition.jsonSchema = manifest.schemas[toolID] ?? definition.jsonSchema;
      if (latest) definition.description = await describe(await threads.where(latest), toolID, definition.description);
    },

    async "tool.execute.before"({ tool, sessionID, callID }: Loose, { args }: Loose) {
      const thread = threads.get(sessionID);
      const reply = await link.guard({ event: "PreToolUse", ...(await toolPayload(thread, callID, tool, args)) });
      // OpenCode keeps its own reference to `args`, so a new object would be ignored.
      if (reply?.args) Object.assign(args, reply.args);
      thread.running = (thread.running ?? new Set()).add(callID);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }: Loose, result: Loose) {
      if (!result) return;
      const thread = threads.get(sessionID);
      thread.running?.delete(callID);
      const { exit, sessionId: subagent, background } = result.metadata ?? {};
      const child = tool === "task" && !background ? threads.all.get(subagent) : undefined;
      const answered = child?.last;
      if (child) {
        child.awaited = true;
        await settled(child);
        child.awaited = false;
      }
      const reply = await link.send({
        event: "PostToolUse",
        ...(await toolPayload(thread, callID, tool, args)),
        ...readResult(result),
        exitCode: exit ?? undefined,
        subagent,
        // The host took the sub-agent's first answer, and hooks have had it go on since.
        laterReply: child && child.last !== answered ? replyOf(child) : undefined,
      });
      if (!reply) return;
      writeResult(result, shownOf(readResult(result).output, reply), reply.images);
      if (reply.keep) link.keepTaskResult(thread.root ?? thread.id, reply.keep);
      if (reply.compact) await compactSoon(thread);
    },

    async "experimental.session.compacting"({ sessionID }: Loose, { context }: Loose) {
      const thread = threads.get(sessionID);
      thread.summarising = true;
      const reply = await link.send({ event: "PreCompact", session: await threads.where(thread) });
      if (reply?.text) context.push(reply.text);
      summarising = thread;
    },

    async "experimental.chat.messages.transform"(_input: unknown, { messages }: Loose) {
      const thread = messages[0] ? threads.get(messages[0].info.sessionID) : summarising;
      if (!thread) return;
      const forSummariser = thread.summarising;
      thread.summarising = false;
      if (forSummariser) return;

      // OpenCode calls no hook after a tool that threw, so this is the last moment before the model reads the error.
      for (const part of thread.running?.size ? messages.flatMap(({ parts }: Loose) => parts) : []) {
        if (part.state?.status !== "error" || !thread.running?.delete(part.callID)) continue;
        const call = await toolPayload(thread, part.callID, part.tool, part.state.input);
        const reply = await link.send({ event: "PostToolUse", ...call, output: part.state.error, failed: true });
        const shown = shownOf(part.state.error, reply);
        if (shown === undefined) continue;
        part.state.error = shown;
        await savePart(part).catch((error) => link.report(error));
      }
      thread.running?.clear();

      const text = await thread.carried;
      const prompt = messages.findLast(({ info }: Loose) => info.role === "user");
      thread.carried = undefined;
      if (text && prompt) {
        prompt.parts.push(addedPart(prompt, text));
        await savePart(prompt.parts.at(-1));
      }
      const session = await threads.where(thread);
      repair(messages, (await link.send({ event: "Transform", session, messages: messages.map(outline) }))?.repairs);
    },
  };
  const guarded = Object.entries(hooks).map(([name, hook]) => [name, link.bestEffort(hook)]);
  return { tool: Object.fromEntries(tool), ...Object.fromEntries(guarded) };
}

// ── OpenCode 2 ───────────────────────────────────────────────────────────────────────────────────────────────────

interface Thread2 extends Thread {
  /** The user's own model, while the session is switched to another. */
  chosen?: Loose;
  busy?: boolean;
  /** The step that is about to fail is followed by a compaction, and the turn goes on after that. */
  resuming?: boolean;
  summarising?: boolean;
  /** What was injected after the last compaction; it goes into every request. */
  standing?: Promise<string | undefined>;
  /** For each running script of the `execute` tool, the text that hooks added to the calls which it made. */
  scripts?: Map<string, string[]>;
}

const NOTICE = "[Cortex notice] ";

/** OpenCode 2's names for what Cortex's agents and tools are permitted. */
const ACTIONS: Record<string, string> = { task: "subagent", bash: "shell" };

const modelOf = (ref: Loose): Model | undefined => ref && { providerID: ref.providerID, modelID: ref.id };
const refOf = ({ providerID, modelID }: Model, variant?: string) => ({
  providerID,
  id: modelID,
  ...(variant && { variant }),
});
const textOf = (content: Loose): string =>
  typeof content === "string"
    ? content
    : (content ?? []).flatMap((part: Loose) => (part.type === "text" ? part.text : [])).join("\n");
const withText = (message: Loose, text: string | undefined): Loose =>
  text ? { ...message, content: [...message.content, { type: "text", text: `\n\n${text}` }] } : message;

function outline2(messages: Loose[]) {
  const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool-result");
  const answered = new Set(results.map(({ id }) => id));
  const shape = ({ type, id, encrypted, providerMetadata }: Loose) => {
    if (type === "tool-call") return { type: "tool", callId: id, answered: answered.has(id) };
    if (type !== "reasoning") return { type: type === "text" ? type : "other" };
    const { signature, redactedData } = providerMetadata?.anthropic ?? providerMetadata?.bedrock ?? {};
    return {
      type: "thinking",
      signed: Boolean(signature ?? redactedData ?? (providerMetadata?.anthropic && encrypted)),
    };
  };
  return messages
    .filter(({ id, role }) => id && (role === "user" || role === "assistant"))
    .map(({ id, role, content }) => ({ id, role, parts: content.map(shape) }));
}

function repair2(messages: Loose[], repairs: Reply["repairs"] = []): void {
  const answered = new Set<string>();
  for (const step of repairs) {
    const index = messages.findIndex(({ id }) => id === step.messageId);
    const parts: Loose[] = messages[index]?.content ?? [];
    if (step.repair === "answerTool") {
      const call = parts.find(({ id }) => id === step.callId);
      if (!call || answered.has(call.id)) continue;
      answered.add(call.id);
      const result = { type: "tool-result", id: call.id, name: call.name, result: { type: "text", value: step.text } };
      messages.splice(index + 1, 0, { role: "tool", content: [result] });
    } else if (index >= 0) {
      const thinking = step.repair === "thinkingFirst" ? parts.filter(({ type }) => type === "reasoning") : [];
      messages[index] = {
        ...messages[index],
        content: [...thinking, ...parts.filter(({ type }) => type !== "reasoning")],
      };
    }
  }
}

async function setup(host: Loose) {
  const { session: api, location } = host;
  const { directory } = location;
  const notices: Notice[] = [];
  const link = new Link("opencode-2", directory, (notice) => notices.push(notice));
  const threads = new Threads<Thread2>(link, directory, async (sessionID) => (await api.get({ sessionID })).parentID);
  const manifest = await link.manifest();
  const describe = describer(link);
  const modelInfo = async (model: Model | undefined): Promise<Loose> =>
    (await host.model.list()).data.find(
      ({ id, providerID }: Loose) => id === model?.modelID && providerID === model?.providerID,
    );

  /**
   * A plugin has no toast here. A notice is a message that the interface shows and that `context` keeps from the
   * model. Adding one causes a request, so this is only for moments when one follows anyway, or none is running.
   */
  async function tell({ root, id }: Thread2): Promise<void> {
    for (const { message } of notices.splice(0)) {
      await api.synthetic({ sessionID: root ?? id, text: NOTICE + message, description: message, resume: false });
    }
  }

  async function useModel(thread: Thread2, model: Model): Promise<void> {
    thread.chosen ??= (await api.get({ sessionID: thread.id })).model ?? (await host.model.default()).data;
    thread.model = model;
    await api.switchModel({ sessionID: thread.id, model: refOf(model) });
  }

  /** A switch is stored with the session, so it is undone when the turn is over, unless the user has switched since. */
  async function restoreModel(thread: Thread2): Promise<void> {
    const { chosen, id: sessionID } = thread;
    thread.chosen = undefined;
    if (chosen && isDeepStrictEqual(modelOf((await api.get({ sessionID })).model), thread.model))
      await api.switchModel({ sessionID, model: refOf(modelOf(chosen) as Model, chosen.variant) });
  }

  async function goOn(thread: Thread2, reply: Reply | undefined): Promise<boolean> {
    if (reply?.compact) await api.compact({ sessionID: thread.id });
    if (!reply?.prompt) return false;
    const added = await threads.prompt(thread, { text: reply.prompt, synthetic: true });
    await api.synthetic({ sessionID: thread.id, text: joined(reply.prompt, added?.text) });
    return true;
  }

  async function transcript(thread: Thread2) {
    const messages: Loose[] = await api.context({ sessionID: thread.id });
    return messages
      .filter(({ type }) => type === "user" || type === "assistant")
      .map(({ type, text, content = [], error }) => ({
        role: type,
        text: text ?? textOf(content),
        tools: content.flatMap((part: Loose) => (part.type === "tool" ? part.name : [])),
        error: error?.message,
      }));
  }

  async function stopped(thread: Thread2, aborted: boolean): Promise<void> {
    const session = await threads.where(thread);
    const reply = (await transcript(thread)).findLast(({ role }) => role === "assistant")?.text ?? "";
    const backgroundTasks = [...threads.all.values()].filter(({ parent, busy }) => parent === thread.id && busy).length;
    const stop = { session, reply, aborted, continued: thread.continued, backgroundTasks };
    if (!(await goOn(thread, await link.send({ event: "Stop", ...stop })))) await finished(thread);
  }

  async function finished(thread: Thread2): Promise<void> {
    thread.busy = thread.resuming = false;
    await restoreModel(thread);
    if (thread.parent) await threads.end(thread, "done");
  }

  async function observe({ type, data }: Loose): Promise<void> {
    const thread = threads.all.get(data?.sessionID ?? data?.form?.sessionID);
    if (!thread) return;
    if (type === "session.deleted") {
      await threads.deleted(thread.id);
      await host.storage.remove(thread.id);
    } else if (type === "session.step.ended" && !thread.summarising) thread.usage.tokens = tokensOf(data.tokens);
    else if (type === "session.compaction.failed") thread.summarising = false;
    else if (type === "session.compaction.ended") compacted(thread);
    else if (type === "session.execution.interrupted") await stopped(thread, true);
    else if (type === "session.execution.failed" && thread.resuming) thread.resuming = false;
    else if (type === "session.execution.failed") await finished(thread);
    else if (type === "permission.asked" || type === "form.created") {
      const reason = type === "form.created" ? "question" : "permission";
      const message = data.form?.title ?? `${data.action}: ${data.resources?.join(", ")}`;
      await link.send({ event: "Attention", session: await threads.where(thread), reason, message });
    }
    if (/^session\.execution\.(?!started)/.test(type) && !thread.parent && !thread.busy) await tell(thread);
  }

  /** Events lag behind hooks, so whichever comes first after a compaction reports it. */
  function compacted(thread: Thread2): void {
    if (!thread.summarising) return;
    thread.summarising = false;
    thread.standing = threads.compacted(thread).then(async (text) => {
      await host.storage.set(thread.id, text ?? "");
      return text;
    });
  }

  /** Leaves out the notices, and adds to each prompt the text that was stored with it. */
  function restoreText(request: Loose): void {
    request.messages = request.messages
      .filter(({ role, content }: Loose) => role !== "user" || !textOf(content).startsWith(NOTICE))
      .map((message: Loose) => withText(message, message.metadata?.cortexText));
  }

  async function perform(job: Job, call: Loose): Promise<unknown> {
    if (job.op === "ask") {
      const { permission, patterns, always: save, metadata } = job.request;
      // Rules name a file outside the project by its absolute path.
      const resources = patterns.map((path) => (path.startsWith("../") ? resolve(directory, path) : path));
      const { sessionID, agent, messageID, id } = call;
      const action = ACTIONS[permission] ?? permission;
      return host.permission.assert({
        sessionID,
        agent,
        action,
        resources,
        save,
        metadata,
        source: { type: "tool", messageID, id },
      });
    }
    if (job.op === "create") {
      const { parent: parentID, title, agent, permission = [] } = job;
      if (agent && !(await host.agent.list()).data.some(({ id }: Loose) => id === agent))
        throw new Error(`Unknown agent type: ${agent}`);
      const rules: Loose[] = (await api.get({ sessionID: parentID })).permissions ?? [];
      const permissions = [
        ...rules.filter((rule) => rule.effect === "deny" || rule.action === "external_directory"),
        ...permission.map((rule) => ruleOf(rule.permission, rule.pattern, rule.action)),
      ];
      return (await api.create({ parentID, title, agent, permissions })).id;
    }
    const sessionID = job.session;
    const thread = threads.get(sessionID);
    if (job.op === "abort") return void (await api.interrupt({ sessionID }));
    if (job.op === "wake") return thread.busy ? undefined : stopped(thread, false);
    if (job.op === "prompt") {
      const { text, agent, noReply } = job;
      thread.busy ||= !noReply;
      const own = (await host.agent.list()).data.find(({ id }: Loose) => id === agent)?.model;
      const model = job.model ?? modelOf(own) ?? job.inherit;
      if (agent) await api.switchAgent({ sessionID, agent });
      if (model) await api.switchModel({ sessionID, model: refOf(model, job.variant) });
      await api[job.synthetic ? "synthetic" : "prompt"]({ sessionID, text, resume: !noReply });
      if (!noReply) await api.wait({ sessionID });
    }
    return { busy: Boolean(thread.busy), messages: await transcript(thread) };
  }

  const ruleOf = (action: string, resource: string, effect: string) => ({
    action: ACTIONS[action] ?? action,
    resource,
    effect,
  });
  const runTool = toolRunner(link, perform);
  const on = (domain: Loose, name: string, hook: (event: Loose) => Promise<unknown>): Promise<unknown> =>
    domain.hook(name, link.bestEffort(hook));

  await host.tool.transform((tools: Loose) => {
    for (const { name, description } of manifest.tools) {
      const execute = async (args: Loose, call: Loose) => {
        const session = await threads.where(threads.get(call.sessionID));
        const { output, metadata } = await runTool(session, name, args, { ...call }, call.signal);
        return { content: output, metadata };
      };
      tools.remove(name);
      tools.add({ name, description, input: manifest.schemas[name], options: { codemode: false }, execute });
    }
  });

  await host.agent.transform((agents: Loose) => {
    for (const [name, { mode, description, prompt, model, hidden = false, permission = {} }] of Object.entries(
      manifest.agents,
    )) {
      const [, providerID = "", modelID] = /^([^/]+)\/(.+)$/.exec(model ?? "") ?? [];
      const rules = Object.entries(permission).flatMap(([action, rule]) =>
        Object.entries(typeof rule === "string" ? { "*": rule } : rule).map(([resource, effect]) =>
          ruleOf(action, resource, effect),
        ),
      );
      agents.update(name, (agent: Loose) => {
        Object.assign(
          agent,
          { mode, description, system: prompt, hidden },
          // Without the variant: this version refuses one that the model lacks, and the hooks apply the effort.
          modelID && { model: refOf({ providerID, modelID }) },
        );
        agent.permissions.push(...rules);
      });
    }
  });

  await host.command.transform((commands: Loose) => {
    for (const [name, { description, template, agent }] of Object.entries(manifest.commands)) {
      const execute = async ({ sessionID, prompt, delivery }: Loose): Promise<void> => {
        if (agent) await api.switchAgent({ sessionID, agent });
        await api.prompt({
          ...prompt,
          sessionID,
          delivery,
          text: template.replace("$ARGUMENTS", () => prompt.text).trim(),
        });
      };
      commands.add({ name, description, execute });
    }
  });

  await on(api, "prompt", async (event: Loose) => {
    const { sessionID, messageID: id, prompt } = event;
    const thread = threads.get(sessionID);
    // A prompt that steers a running turn leaves that turn's model as it is.
    if (!thread.busy) await restoreModel(thread);
    const info = await api.get({ sessionID });
    const model = info.model ?? (await host.model.default()).data;
    const agent = info.agent ?? thread.agent ?? (await host.agent.list()).data[0]?.id;
    Object.assign(thread, { fresh: !info.outcome, parent: info.parentID, agent, model: modelOf(model) });
    const reply = await threads.prompt(thread, { text: prompt.text, id, synthetic: false, variant: model?.variant });
    thread.busy = true;
    if (reply?.agent) await api.switchAgent({ sessionID, agent: reply.agent });
    if (reply?.model && (await modelInfo(reply.model))) await useModel(thread, reply.model);
    const text = joined(await thread.carried, reply?.text);
    thread.carried = undefined;
    if (text) event.metadata = { ...event.metadata, cortexText: text };
    if (!thread.parent) await tell(thread);
  });

  await on(api, "context", async (request: Loose) => {
    const { sessionID, agent, model, options, tools } = request;
    const thread = threads.get(sessionID);
    Object.assign(thread, { busy: true, agent, model: modelOf(model), patches: !tools.edit });
    const info = await modelInfo(thread.model);
    thread.usage.limit = info?.limit.input || info?.limit.context || undefined;
    compacted(thread);
    thread.standing ??= host.storage.get(sessionID);
    restoreText(request);
    const { messages } = request;
    const first = messages.findIndex(({ role }: Loose) => role === "user");
    if (first >= 0) messages[first] = withText(messages[first], await thread.standing);

    const session = await threads.where(thread);
    repair2(messages, (await link.send({ event: "Transform", session, messages: outline2(messages) }))?.repairs);
    await Promise.all(
      Object.entries<Loose>(tools).map(async ([name, tool]) => {
        tools[name] = { ...tool, description: await describe(session, name, tool.description) };
      }),
    );
    const { temperature, topP, maxTokens: maxOutputTokens, reasoningEffort } = options;
    const reply = await link.send({
      event: "Params",
      session,
      params: { temperature, topP, maxOutputTokens, effort: reasoningEffort ?? model.variant },
      turnParams: thread.turnParams,
      variants: Object.fromEntries((info?.variants ?? []).map(({ id, settings }: Loose) => [id, settings ?? {}])),
      model: info && {
        family: info.family,
        capabilities: info.capabilities,
        limit: info.limit,
        effort: info.settings?.reasoningEffort,
      },
    });
    for (const [name, value] of Object.entries({ ...reply?.params, ...reply?.options })) {
      const key = name === "maxOutputTokens" ? "maxTokens" : name;
      if (value === null) delete options[key];
      else options[key] = value;
    }
  });

  await on(api, "compaction", async (request: Loose) => {
    const thread = threads.get(request.sessionID);
    thread.summarising = true;
    restoreText(request);
    const reply = await link.send({ event: "PreCompact", session: await threads.where(thread) });
    if (reply?.text) request.messages.push({ role: "user", content: [{ type: "text", text: reply.text }] });
  });

  await on(api, "retry", async (event: Loose) => {
    const { sessionID, agent, error, decision } = event;
    if (agent === "title") return;
    const thread = threads.get(sessionID);
    const report = async (error: Payload<"ModelError">["error"], retrying: boolean) =>
      link.send({ event: "ModelError", session: await threads.where(thread), error, retrying });
    const { type: name, message, status, retryAfterMs } = error;
    let reply = await report({ name, message, status, retryAfterMs }, decision.retry);
    // The host would end the turn on a model that it does not know, and ask no plugin.
    while (reply?.prompt && reply.model && !(await modelInfo(reply.model)))
      reply = await report({ message: `Model not found: ${reply.model.providerID}/${reply.model.modelID}` }, false);
    if (reply?.block) {
      event.decision = { retry: false };
      notices.push({ level: "error", message: reply.block });
      Reflect.set(error, "message", reply.block);
      return restoreModel(thread);
    }
    if (!reply?.prompt) return;
    if (reply.model) await useModel(thread, reply.model);
    // The same request can be sent again, except that a compaction waits for this step to be over.
    if (reply.compact) thread.resuming = await goOn(thread, reply);
    event.decision = reply.compact ? { retry: false } : { retry: true, delay: 0 };
  });

  await on(api, "experimental.idle", ({ sessionID }: Loose) => stopped(threads.get(sessionID), false));

  /** A call that a script makes has the script's own id. */
  async function toolPayload({ sessionID, agent, tool: name, id, input }: Loose) {
    const thread = Object.assign(threads.get(sessionID), { agent });
    const servers = (await host.mcp.list()).data.map((server: Loose) => server.name);
    const tool = { id: name !== "execute" && thread.scripts?.has(id) ? `${id}/${name}` : id, name, args: input ?? {} };
    return { session: await threads.where(thread), tool, servers };
  }

  await on(host.tool, "execute.before", async (call: Loose) => {
    const thread = threads.get(call.sessionID);
    const reply = await link.guard({ event: "PreToolUse", ...(await toolPayload(call)) });
    if (reply?.args) call.input = { ...call.input, ...reply.args };
    if (call.tool === "execute") thread.scripts = (thread.scripts ?? new Map()).set(call.id, []);
  });

  await on(host.tool, "execute.after", async (call: Loose) => {
    const thread = threads.get(call.sessionID);
    const { result = {}, error } = call;
    const files: Loose[] = Array.isArray(result.content)
      ? result.content.filter(({ type }: Loose) => type === "file")
      : [];
    const output = error?.message ?? textOf(result.content);
    const reply = await link.send({
      event: "PostToolUse",
      ...(await toolPayload(call)),
      output,
      failed: error ? true : undefined,
      exitCode: result.metadata?.exit ?? undefined,
      subagent: result.metadata?.sessionID ?? result.metadata?.sessionId,
      images: imagesOf(files),
    });
    // The model sees only what a script returns, so text for a call inside one waits for the script's end.
    const texts = thread.scripts?.get(call.id) ?? [];
    if (reply?.text) texts.push(reply.text);
    const inScript = call.tool !== "execute" && thread.scripts?.has(call.id);
    if (!inScript) thread.scripts?.delete(call.id);
    const shown = joined(reply?.output ?? output, ...(inScript ? [] : texts));
    if (error) error.message = shown;
    else if (shown !== output || reply?.images) {
      const added = reply?.images?.map(({ mime, base64 }) => ({
        type: "file",
        mime,
        uri: `data:${mime};base64,${base64}`,
      }));
      const kept = added ? [...files.filter((file) => !isImage(file)), ...added] : files;
      call.result = { ...result, content: [{ type: "text", text: shown }, ...kept] };
    }
    if (reply?.keep) link.keepTaskResult(thread.root ?? thread.id, reply.keep);
    if (reply?.compact) await api.compact({ sessionID: thread.id });
    if (!thread.parent) await tell(thread);
  });

  const closing = new AbortController();
  (async () => {
    for await (const event of host.event.subscribe({ signal: closing.signal })) link.later(observe(event));
  })().catch((error) => closing.signal.aborted || link.report(error));
  return async () => {
    closing.abort();
    await threads.close();
  };
}

/** OpenCode 1 calls `server`, and OpenCode 2 `setup`. */
export default { id: "cortex", server, setup };
