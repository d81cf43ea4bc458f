// Advice on what a delegation returned.

import type { HostName } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import { ROLE } from "../agents/roles.js";
import { delegationChoices } from "./task-request.js";
import { TASKS } from "./tasks.js";

/** How each host words a fault in the call itself, as opposed to a sub-agent that failed. */
const BAD_CALL = /unknown agent|agent type .{1,100} not found|invalid arguments|InputValidationError/i;

const EXAMPLES: Partial<Record<HostName, object>> = {
  opencode: { description: "Fix the parser", prompt: "…", subagent_type: ROLE.worker.name, load_skills: [] },
  "opencode-2": { description: "Fix the parser", prompt: "…", agent: ROLE.worker.name },
  "claude-code": { description: "Fix the parser", prompt: "…", subagent_type: `cortex:${ROLE.worker.name}` },
};

export const delegateTaskRetry: Hook = {
  name: "delegate-task-retry",
  tier: "core",
  summary: "After a delegation that the host refused for its arguments, lists the valid choices and gives an example.",
  needs: ["PostToolUse:inject"],
  standsDown: { codex: "Codex runs no hook after a spawn that failed" },
  on: {
    PostToolUse({ call, failed, output, session: { host } }, { config }) {
      if (call.kind !== "task" || !failed || !BAD_CALL.test(output.slice(0, 500))) return undefined;
      const example = EXAMPLES[host] ? ` For example: ${JSON.stringify(EXAMPLES[host])}` : "";
      const text = `No task was started. Correct the arguments and call ${call.name} again. ${delegationChoices(host, config)}${example}`;
      return { type: "inject", text };
    },
  },
};

/** OpenCode's wrapping of a result, and what Claude Code puts in the place of an empty one. */
const NO_CONTENT =
  /<\/?(?:task|task_result|subagent)(?: [^>\n]{0,200})?>|\(Subagent completed but returned no output\.\)/g;

export const emptyTaskResponseDetector: Hook = {
  name: "empty-task-response-detector",
  tier: "core",
  summary:
    "Says so when a delegated task ends without a reply, so that the agent neither waits for it nor assumes success.",
  needs: ["PostToolUse:inject"],
  standsDown: { codex: "a spawn returns before its sub-agent has replied" },
  on: {
    PostToolUse({ call, failed, output }) {
      if (call.kind !== "task" || failed || call.background || output.replace(NO_CONTENT, "").trim() !== "")
        return undefined;
      const text =
        "The task is over and returned nothing, so do not wait for it. Check what it changed, then resume it or delegate again.";
      return { type: "inject", text };
    },
  },
};

export const taskResumeInfo: Hook = {
  name: "task-resume-info",
  tier: "core",
  summary: "After the first delegated task that returns, says how to continue that sub-agent with its context intact.",
  needs: ["PostToolUse:inject"],
  standsDown: {
    "claude-code": "the host's result already gives the agent's id and how to continue it",
    codex: "the host's own followup_task takes the name that the model chose",
  },
  on: {
    PostToolUse({ call, failed, subagent, session: { host } }, { mainState }) {
      if (call.kind !== "task" || failed || !subagent || call.background) return undefined;
      const agent = mainState.get(TASKS).find(({ callId }) => callId === call.id)?.agent ?? call.agent;
      const again = JSON.stringify(
        host === "opencode-2" ? { sessionID: subagent, agent } : { task_id: subagent, subagent_type: agent },
      );
      const text = `To correct or extend a task, resume it rather than start anew; it keeps its context. For this one, call ${call.name} with ${again} and a new prompt.`;
      return { type: "inject", text, once: "task-resume-info" };
    },
  },
};
