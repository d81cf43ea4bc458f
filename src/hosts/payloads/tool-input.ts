// A model wrote a tool's arguments, so any of them may be missing or of the wrong type.

import type { Question, Todo, ToolAction } from "../../pipeline/events.js";
import { isRecord } from "../../system/files.js";

export type Fields = Record<string, unknown>;

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
export const numberOf = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

export function statusOf(value: unknown): Todo["status"] | undefined {
  return value === "pending" || value === "in_progress" || value === "completed" ? value : undefined;
}

export function todosOf(list: unknown, textField: string): Todo[] {
  return listOf(list).map((todo) => ({
    text: stringOf(todo[textField]) ?? "",
    status: statusOf(todo.status) ?? "pending",
  }));
}

export function questionsOf(list: unknown): Question[] {
  return listOf(list).map(({ question, options }) => ({
    question: stringOf(question) ?? "",
    options: listOf(options).map(({ label, description }) => ({
      label: stringOf(label) ?? "",
      description: stringOf(description),
    })),
  }));
}

/** For a host that names an MCP tool `mcp__SERVER__TOOL`. */
export function mcpOrOther(name: string): ToolAction {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  return server && tool ? { kind: "mcp", server, tool } : { kind: "other" };
}

/** The text of a list of content blocks. */
export function textOfBlocks(blocks: unknown): string {
  return listOf(blocks)
    .flatMap((block) => stringOf(block.text) ?? [])
    .join("\n");
}
