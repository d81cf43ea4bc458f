// What a user has forbidden in a host's own settings. Cortex only ever adds to it: an "allow" there grants nothing here.

export interface Restriction {
  effect: "deny" | "ask";
  /** The rule and where it stands, for the message. */
  source: string;
}

export interface HostPermissions {
  /** For one tool of an MCP server; without `tool`, for all that the server offers. */
  tool(server: string, tool?: string): Restriction | undefined;
  /** Whether the host would refuse to start this server. `target` is its address or command line. */
  server?(name: string, target: string | undefined): Restriction | undefined;
  /** `file` is its `SKILL.md`. */
  skill(name: string, file?: string): Restriction | undefined;
  /** For the host's own web search, which the built-in server must not replace. */
  webSearch(): Restriction | undefined;
  /** For Hashline's MCP tools, into which the host's rules for files do not see. `path` is absolute. */
  file?(access: "read" | "edit", path: string): Restriction | undefined;
}

export const strictest = (found: readonly (Restriction | undefined)[]): Restriction | undefined =>
  found.find((each) => each?.effect === "deny") ?? found.find(Boolean);

/** A server's or a tool's name as hosts spell it in the names of tools. */
export const toolSpelling = (name: string): string => name.replace(/[^\w-]/g, "_");
