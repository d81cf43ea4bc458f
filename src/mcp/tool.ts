import type { CallToolResult, InputRequiredResult, ServerContext } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Cortex } from "../runtime/cortex.js";
import { type Checkout, findCheckout } from "../scope/checkout.js";
import type { Project } from "../scope/project.js";

/** The MCP client that calls the tools. Its scope is fixed when it connects; the model never chooses it. */
export interface Caller {
  cortex: Cortex;
  scopeId: string;
  /** Only over stdio, where this process belongs to one host. Over HTTP each request is a caller of its own. */
  stdio?: {
    project: Project;
    /** Where the host's latest relayed event happened. */
    cwd?: string;
    /** What the host says of itself. Empty until its first request. */
    client: { name?: string; canElicit?: boolean };
    /** Runs when the host disconnects or the process is told to end. */
    onClose(cleanUp: () => Promise<void> | void): void;
  };
}

/** Each profile has the tools of those before it. */
export const TOOL_PROFILES = ["core", "agent", "all"] as const;
export type ToolProfile = (typeof TOOL_PROFILES)[number];

interface ToolSpec<Input extends z.ZodObject> {
  name: string;
  /** The smallest profile that has it; `hidden` tools can be called in any, but are never listed. */
  profile: ToolProfile | "hidden";
  /** Every byte here and in `input` is paid for in each prompt. A function is called when tools are listed. */
  description: string | (() => string);
  input: Input;
  readOnly?: boolean;
  /** A string is the result's text. A throw becomes an error result with the message. */
  run(input: z.output<Input>, request: ServerContext): Promise<string | CallToolResult | InputRequiredResult>;
}

export type Tool = ToolSpec<z.ZodObject>;

export type ToolGroup = (caller: Caller) => Tool[];

export function tool<Input extends z.ZodObject>(spec: ToolSpec<Input>): Tool {
  return spec;
}

/** The tree that the model's relative paths are in: the project's, or a worktree in it that the session has entered. */
export function treeOf({ project: { checkout }, cwd }: NonNullable<Caller["stdio"]>): Checkout {
  const current = cwd === undefined ? checkout : findCheckout(cwd);
  return current.enclosing === checkout.root ? current : checkout;
}
