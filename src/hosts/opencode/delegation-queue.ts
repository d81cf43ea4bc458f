// Background tasks are child sessions of OpenCode's. This holds what it does not: their order and their cap.
import { messageOf } from "../../system/errors.js";
import type { SessionPrompt, Sessions, Transcript } from "./extension.js";

export interface BackgroundTask {
  /** OpenCode's ids of the session that asked for it, and of its own. */
  parent: string;
  id: string;
  state: "queued" | "running" | "ended" | "cancelled";
  /** Why it could not be run. A model's error is in its transcript. */
  error?: string;
  /** Resolves when it has ended or is cancelled. */
  over: Promise<void>;
}

interface Entry extends BackgroundTask {
  prompt: SessionPrompt;
  sessions: Sessions;
  silenceMs: number;
  close(): void;
}

const MAX_CONVERSATIONS = 200;
const MAX_KEPT = 200;
export const MAX_UNFINISHED = 50;
const MIN_WATCH_MS = 1000;

const queues = new Map<string, TaskQueue>();

export const isUnfinished = ({ state }: BackgroundTask): boolean => state === "queued" || state === "running";

/** One conversation's background tasks, oldest first. */
export class TaskQueue {
  private entries: Entry[] = [];
  private limit = 1;

  static of(conversation: string): TaskQueue {
    const queue = queues.get(conversation) ?? new TaskQueue();
    if (queues.size >= MAX_CONVERSATIONS) {
      for (const [id, other] of queues) if (other.unfinished.length === 0) queues.delete(id);
    }
    queues.set(conversation, queue);
    return queue;
  }

  get unfinished(): BackgroundTask[] {
    return this.entries.filter(isUnfinished);
  }

  find(id: string): BackgroundTask | undefined {
    return this.entries.find((entry) => entry.id === id);
  }

  add(
    parent: string,
    prompt: SessionPrompt,
    sessions: Sessions,
    settings: { limit: number; silenceMs: number },
  ): BackgroundTask {
    let close = (): void => {};
    const over = new Promise<void>((done) => (close = done));
    const entry: Entry = {
      parent,
      id: prompt.session,
      state: "queued",
      over,
      close,
      prompt,
      sessions,
      silenceMs: settings.silenceMs,
    };
    const others = this.entries.filter(({ id }) => id !== entry.id);
    this.entries = [...others.filter((other, at) => isUnfinished(other) || at >= others.length - MAX_KEPT), entry];
    this.limit = settings.limit;
    this.advance();
    return entry;
  }

  /** Takes them all out of the queue before it stops any, so that stopping one does not start the next. */
  async cancel(ids: readonly string[], sessions: Sessions): Promise<void> {
    const entries = this.entries.filter((entry) => ids.includes(entry.id) && isUnfinished(entry));
    for (const entry of entries) entry.state = "cancelled";
    await Promise.all(ids.map((id) => sessions.abort(id)));
    for (const entry of entries) entry.close();
    this.advance();
  }

  private advance(): void {
    const free = this.limit - this.entries.filter(({ state }) => state === "running").length;
    const queued = this.entries.filter(({ state }) => state === "queued");
    for (const entry of queued.slice(0, Math.max(free, 0))) void this.run(entry);
  }

  private async run(entry: Entry): Promise<void> {
    entry.state = "running";
    const watch = this.watch(entry);
    let transcript: Transcript | undefined;
    try {
      transcript = await entry.sessions.prompt(entry.prompt);
    } catch (error) {
      entry.error = messageOf(error);
    }
    clearInterval(watch);
    if (!isUnfinished(entry)) return;
    entry.state = "ended";
    entry.close();
    this.advance();
    const failed = entry.error ?? transcript?.messages.at(-1)?.error;
    if (failed || !this.unfinished.some(({ parent }) => parent === entry.parent)) await wake(entry);
  }

  /** An idle parent has no events, so the babysitter would never get to look at a task that has gone quiet. */
  private watch(entry: Entry): NodeJS.Timeout {
    let before: string | undefined;
    const look = async (): Promise<void> => {
      const now = await entry.sessions.read(entry.id).then(
        ({ messages }) => JSON.stringify([messages.length, messages.at(-1)]),
        () => undefined,
      );
      if (now !== undefined && now === before && entry.state === "running") await wake(entry);
      before = now;
    };
    return setInterval(look, Math.max(entry.silenceMs / 2, MIN_WATCH_MS)).unref();
  }
}

/** The hooks decide whether the parent goes on. This fails only when OpenCode has gone, and then nobody is left to tell. */
const wake = ({ sessions, parent }: Entry): Promise<void> => sessions.wake(parent).catch(() => undefined);
