// Where the mod relies on how Claude Code behaves, and not on what it documents. Each entry names the version on which
// it was last seen to be needed: check them when a new one comes out.
import type { Chunk, Fetch, Response, Step } from "./types.js";

/** 2.1.358: a step does not say why it failed, so the mod watches the host's requests. This header names their agent. */
export const agentOf = ({ init }: Fetch): string | undefined => init?.headers?.["x-claude-code-agent-id"];

/** 2.1.358: the host also sends requests of its own, such as for a title. A step's names its model near the start. */
export const isRequestOf = ({ model }: Step, { url, init }: Fetch): boolean =>
  `${url} ${String(init?.body).slice(0, 200)}`.includes(model.replace(/\[\w+\]$/, "")) && !url.includes("count_tokens");

/** 2.1.358: a failed request shows as `engine` chunks alone, so any other chunk means that the model is answering. */
export const isFromModel = ({ kind }: Chunk): boolean => kind !== "engine";

/** 2.1.358: left alone, the host would retry the failed model for minutes before the step ends. */
export function withoutRetry(response: Response, stop: string | undefined): Response {
  const headers: Response["headers"] = { ...response.headers, "x-should-retry": "false" };
  if (!stop) return { ...response, headers };
  const { "content-length": _length, "content-encoding": _encoding, ...others } = headers;
  const text = JSON.stringify({ type: "error", error: { type: "api_error", message: stop } });
  return { status: response.status, ok: false, headers: { ...others, "content-type": "application/json" }, text };
}
