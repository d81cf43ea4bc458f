// Tool events travel as `mcp_tool` hooks: the host calls a tool of the `cortex mcp` process that it already
// runs, which starts no process and, unlike an `http` hook, can check who holds the port.
import { isRecord } from "../../system/files.js";

/** The server never lists it, and both hosts let a model call only the tools that are listed. */
export const RELAY_TOOL = "cortex_hook";

/** A hook that calls the relay. Its input is a template, so each field of the payload has to be named. */
export function relayHook(host: string, server: string, fields: readonly string[], failClosed = false): object {
  const names = ["hook_event_name", "session_id", "cwd", "transcript_path", ...fields];
  const input = { host, ...Object.fromEntries(names.map((name) => [name, `\${${name}}`])) };
  return { type: "mcp_tool", server, tool: RELAY_TOOL, input, ...(failClosed && { onFailure: "block" }) };
}

const STRUCTURED = ["tool_input", "tool_response", "tool_calls", "context_window", "mcp_server"];

/** The payload that a command hook would have been given. */
export function relayedPayload(
  host: string,
  input: Record<string, unknown>,
  threadId: unknown,
): Record<string, unknown> {
  // Codex skips a hook whose template names an absent field, so only the calling thread shows a sub-agent.
  const agent_id = threadId === input.session_id ? undefined : threadId;
  if (host === "codex") return { ...input, agent_id, session_cwd: process.cwd() };
  // Claude Code fills the template with strings: JSON for an object, and nothing for an absent field.
  const present = Object.entries(input).filter(([, value]) => value !== "");
  return Object.fromEntries(present.map(([name, value]) => [name, STRUCTURED.includes(name) ? revived(value) : value]));
}

function revived(value: unknown): unknown {
  try {
    const parsed: unknown = JSON.parse(String(value));
    return isRecord(parsed) || Array.isArray(parsed) ? parsed : value;
  } catch {
    // A tool's result can be plain text.
    return value;
  }
}
