// Between OpenCode 2's messages, models and rules, and what the runtime is told of them.
import type { Model, Outline, Reply } from "../../protocol.js";
import { type Item, isSigned, textsOf } from "../content.js";
import { NOTICE } from "../workarounds.js";
import type { Message, ModelRef, Part, Rule } from "./types.js";

/** OpenCode 2's names for what Cortex's agents and tools are permitted. */
const ACTIONS: Record<string, string> = { task: "subagent", bash: "shell" };
export const actionOf = (permission: string): string => ACTIONS[permission] ?? permission;
export const ruleOf = (permission: string, resource: string, effect: string): Rule => ({
  action: actionOf(permission),
  resource,
  effect,
});

export const modelOf = (ref: ModelRef | undefined): Model | undefined =>
  ref && { providerID: ref.providerID, modelID: ref.id };
export const refOf = ({ providerID, modelID }: Model, variant?: string): ModelRef => ({
  providerID,
  id: modelID,
  ...(variant && { variant }),
});

export const textOf = (content: string | Item[] | undefined): string =>
  typeof content === "string" ? content : textsOf(content ?? []).join("\n");
export const withText = (message: Message, text: string | undefined): Message =>
  text ? { ...message, content: [...message.content, { type: "text", text: `\n\n${text}` }] } : message;

/** Leaves out the notices, and adds to each prompt the text that was stored with it. */
export const forModel = (messages: Message[]): Message[] =>
  messages
    .filter(({ role, content }) => role !== "user" || !textOf(content).startsWith(NOTICE))
    .map((message) => withText(message, message.metadata?.cortexText));

export function outline(messages: Message[]): Outline[] {
  const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool-result");
  const answered = new Set(results.map(({ id }) => id));
  const shapeOf = ({ type, id = "", encrypted, providerMetadata }: Part): Outline["parts"][number] => {
    if (type === "tool-call") return { type: "tool", callId: id, answered: answered.has(id) };
    if (type !== "reasoning") return { type: type === "text" ? type : "other" };
    return {
      type: "thinking",
      signed: isSigned(providerMetadata) || Boolean(providerMetadata?.anthropic && encrypted),
    };
  };
  return messages.flatMap(({ id, role, content }) =>
    id && (role === "user" || role === "assistant") ? { id, role, parts: content.map(shapeOf) } : [],
  );
}

export function repair(messages: Message[], repairs: Reply["repairs"] = []): void {
  const answered = new Set<string>();
  for (const step of repairs) {
    const index = messages.findIndex(({ id }) => id === step.messageId);
    const message = messages[index];
    if (!message) continue;
    if (step.repair === "answerTool") {
      const call = message.content.find(({ id }) => id === step.callId);
      if (!call || answered.has(step.callId)) continue;
      answered.add(step.callId);
      const result = { type: "tool-result", id: call.id, name: call.name, result: { type: "text", value: step.text } };
      messages.splice(index + 1, 0, { role: "tool", content: [result] });
    } else {
      const thinking =
        step.repair === "thinkingFirst" ? message.content.filter(({ type }) => type === "reasoning") : [];
      messages[index] = {
        ...message,
        content: [...thinking, ...message.content.filter(({ type }) => type !== "reasoning")],
      };
    }
  }
}
