import type { Session } from "../../pipeline/events.js";
import type { HookContext } from "../../pipeline/hook.js";
import { clipBytes } from "../../text/clip.js";
import { PROMPTS } from "../agents/prompts.js";
import { ROLE, resolveAgent } from "../agents/roles.js";
import { hostNameOf } from "../delegation/task-request.js";
import { describeProgress, openTasks, type Plan } from "./plans.js";

const MAX_LISTED = 10;

/** Where the plan stands. Tasks are quoted, so that a line of the file cannot pass for Cortex's own words. */
export function planStatus(plan: Plan): string {
  const open = openTasks(plan);
  const lines = open.slice(0, MAX_LISTED).map(({ text }) => `- ${JSON.stringify(clipBytes(text, 200))}`);
  if (open.length > MAX_LISTED) lines.push(`…and ${open.length - MAX_LISTED} more.`);
  return `The plan ${plan.path} has ${describeProgress(plan)}. Open tasks:\n${lines.join("\n")}`;
}

/** Where the host cannot hand the conversation to the executor, the agent that has it is given the executor's prompt. */
export function executorBrief(plan: Plan, { agent }: Session, { config, can, host }: HookContext): string {
  const isExecutor = agent === ROLE.executor.name || can("switchAgent");
  const prompt = isExecutor ? [] : [PROMPTS.executor, resolveAgent(config, ROLE.executor.name).prompt_append];
  const start = `Read the plan, then delegate its open tasks to ${hostNameOf(host, ROLE.worker.name)}.`;
  return [...prompt, planStatus(plan), start].filter(Boolean).join("\n");
}
