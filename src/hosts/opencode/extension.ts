// The agents, slash commands and tools that Cortex adds to OpenCode, and what such a tool is given.

import type { z } from "zod";
import type { Replacement } from "../../edit/replacement.js";
import type { Conversation, SessionControl, Transcript } from "../../features/delegation/background-tasks.js";
import type { Session, ToolAction } from "../../pipeline/events.js";
import type { Workspace } from "../../scope/project.js";
import type { Model } from "./protocol.js";

export type Permission = "allow" | "ask" | "deny";

/** An entry of `agent` in OpenCode's config. The user's own entry of that name wins, key by key. */
export interface AgentDefinition {
  description: string;
  mode: "primary" | "subagent" | "all";
  prompt?: string;
  /** `provider/model`. */
  model?: string;
  variant?: string;
  temperature?: number;
  top_p?: number;
  /** By tool. A tool that is denied outright is not described to the model. */
  permission?: Record<string, Permission>;
}

/** An entry of `command` in OpenCode's config. */
export interface CommandDefinition {
  description: string;
  template: string;
}

export interface ToolResult {
  output: string;
  title?: string;
  /** For OpenCode's interface, not for the model. A `sessionId` arrives as `PostToolUse.subagent`. */
  metadata?: Record<string, unknown>;
}

export interface PermissionRequest {
  permission: string;
  patterns: string[];
  /** What the user's "always" would allow. */
  always: string[];
  metadata: Record<string, unknown>;
}

/** A change for OpenCode's own edit tool. `path` is absolute. */
export type HostEdit = Replacement & { path: string };

export interface NewSession {
  parent: string;
  title: string;
  /** The agent that will run it, which must exist. */
  agent?: string;
  /** Rules on top of the agent's own. The parent's refusals and its access to other folders are inherited. */
  permission?: { permission: string; pattern: string; action: Permission }[];
}

export interface SessionPrompt {
  session: string;
  text: string;
  /** Default: the agent that the session last ran. */
  agent?: string;
  /** The model to use when the user's OpenCode settings give the agent none. */
  inherit?: Model;
}

/** What the plugin can be asked to do. */
export type Request =
  | ({ op: "create" } & NewSession)
  | ({ op: "prompt" } & SessionPrompt)
  | { op: "abort" | "read" | "wake"; session: string }
  | { op: "ask"; call: string; request: PermissionRequest }
  | { op: "edit"; call: string; edit: HostEdit };

/** OpenCode's sessions. Usable after the tool has returned; every call rejects once that OpenCode has gone. */
export interface Sessions extends SessionControl {
  /** Resolves with the new session's id. */
  create(session: NewSession): Promise<string>;
  /** Resolves when the session has stopped for good, after any turns that hooks added. */
  prompt(prompt: SessionPrompt): Promise<Transcript>;
}

export interface ToolContext extends Pick<Conversation, "useMainState"> {
  callId: string;
  project: Workspace;
  /** The caller. OpenCode's id for its session is `session.subagent ?? session.id`. */
  session: Session;
  /** The folder that OpenCode's permission patterns start from. */
  worktree: string;
  sessions: Sessions;
  /** Applies the user's permission rules, asking where they say so. Rejects on a refusal. */
  ask(request: PermissionRequest): Promise<void>;
  /** Has OpenCode's own tool make a change, under its own permissions, and resolves with what that tool answers. */
  edit(edit: HostEdit): Promise<string>;
  /** Aborted when the user interrupts the call. */
  signal: AbortSignal;
}

export interface ContributedTool<Input extends z.ZodType = z.ZodType> {
  /** The name of one of OpenCode's own tools replaces that tool. */
  name: string;
  description: string;
  input: Input;
  /** What the model is told of `input`, if not all of it. */
  described?: z.ZodType;
  /** What hooks should take a call for, before its arguments are checked. Default: `other`. */
  action?(args: Record<string, unknown>, cwd: string): ToolAction | undefined;
  /** What it throws is shown to the model as the tool's error. */
  run(args: z.output<Input>, context: ToolContext): Promise<string | ToolResult>;
}

/** Gives `run` the type of `input`. */
export const defineTool = <Input extends z.ZodType>(tool: ContributedTool<Input>): ContributedTool => tool;
