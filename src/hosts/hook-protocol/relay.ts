// Tool events travel as `mcp_tool` hooks: the host calls a tool of the `cortex mcp` process that it already
// runs, which starts no process and, unlike an `http` hook, can check who holds the port.
import { attempt } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";

/** The server never lists it, and a host lets its model call only the tools that are listed. */
export const RELAY_TOOL = "cortex_hook";

/** A hook that calls the relay. Its input is a template, so each field of the payload has to be named. */
export function relayHook(host: string, server: string, fields: readonly string[], failClosed = false): object {
  const names = ["hook_event_name", "session_id", "cwd", "transcript_path", ...fields];
  const input = { host, ...Object.fromEntries(names.map((name) => [name, `\${${name}}`])) };
  return { type: "mcp_tool", server, tool: RELAY_TOOL, input, ...(failClosed && { onFailure: "block" }) };
}

const STRUCTURED = ["tool_input", "tool_response", "tool_calls", "context_window", "mcp_server"];

/** For a host that fills the template with strings: JSON for an object, and nothing for an absent field. */
export function fromStringTemplate(input: Record<string, unknown>): Record<string, unknown> {
  const present = Object.entries(input).filter(([, value]) => value !== "");
  return Object.fromEntries(present.map(([name, value]) => [name, STRUCTURED.includes(name) ? revived(value) : value]));
}

function revived(value: unknown): unknown {
  // A tool's result can be plain text.
  const parsed = attempt((): unknown => JSON.parse(String(value)));
  return isRecord(parsed) || Array.isArray(parsed) ? parsed : value;
}
