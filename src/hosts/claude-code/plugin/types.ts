// What the mod uses of Claude Code 2.1.358, whose own types exist only inside its binary. The end-to-end tests check these.
type Headers = Record<string, string>;

export type Step = { index: number; agentId?: string; model: string; effort?: string | number };
export type Chunk = { kind: string };
export type Fetch = { url: string; init?: { headers?: Headers; body?: unknown } };
export type Response = { ok: boolean; status: number; headers: Headers; text?: string };

/** The mod's only way out of its sandbox. */
export interface Host {
  agent: { list(): Promise<{ id: string; type: string }[]> };
  session: { id(): Promise<string>; cwd(): Promise<string> };
  process: { run(command: string[], init: { stdin: string; timeoutMs: number }): Promise<{ stdout: string }> };
  plugin: { root: string };
  ui: { log(message: string, options?: { to: string }): void };
}

/** A hook passes its event on with `next`, and returns what the host is to take as the result. */
type Hook<Event, Result> = (
  $: Host,
  event: Event,
  next: ((event: Event) => Result) & { origin: { plugin: string }; signal: AbortSignal },
) => Result;

export interface On {
  (name: "classic.UserPromptSubmit", hook: Hook<{ agent_id?: string; agent_type?: string }, unknown>): void;
  (name: "http.fetch", hook: Hook<Fetch, Promise<{ value?: Response }>>): void;
  (name: "turn.step", hook: Hook<Step, AsyncGenerator<Chunk, { stopReason: string | null }>>): void;
}
