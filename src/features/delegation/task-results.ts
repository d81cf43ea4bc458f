// Advice on what a delegation returned.

import type { Hook } from "../../pipeline/hook.js";
import { type Delegation, type HostProfile, withoutAgents } from "../../pipeline/host-profile.js";
import { ROLE } from "../agents/roles.js";
import { delegationChoices, hostNameOf } from "./task-request.js";
import { TASKS } from "./tasks.js";

/** How each host words a fault in the call itself, as opposed to a sub-agent that failed. */
const BAD_CALL = /unknown agent|agent type .{1,100} not found|invalid arguments|InputValidationError/i;

const exampleCall = (host: HostProfile, { agentArgument, extendedTaskTool }: Delegation): object => ({
  description: "Fix the parser",
  prompt: "…",
  [agentArgument]: hostNameOf(host, ROLE.worker.name),
  ...(extendedTaskTool && { load_skills: [] }),
});

export const delegateTaskRetry: Hook = {
  name: "delegate-task-retry",
  tier: "core",
  summary: "After a delegation that the host refused for its arguments, lists the valid choices and gives an example.",
  needs: ["PostToolUse:inject"],
  standsDown: (host) =>
    withoutAgents(host) || (!host.traits.reportsRefusedCalls && "no hook hears of a delegation that the host refused"),
  on: {
    PostToolUse({ call, failed, output }, { config, host }) {
      if (call.kind !== "task" || !failed || !BAD_CALL.test(output.slice(0, 500))) return undefined;
      const example = host.traits.delegation && JSON.stringify(exampleCall(host, host.traits.delegation));
      const text = `No task was started. Correct the arguments and call ${call.name} again. ${delegationChoices(host, config)} For example: ${example}`;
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
  standsDown: (host) =>
    host.traits.delegation
      ? !host.traits.delegation.returnsReply && "a task call returns before its sub-agent has replied"
      : withoutAgents(host),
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
  profile: "strict",
  summary: "After the first delegated task that returns, says how to continue that sub-agent with its context intact.",
  needs: ["PostToolUse:inject"],
  standsDown: (host) =>
    host.traits.delegation
      ? !host.traits.delegation.resumeArgument && "the host itself says how to go on with a sub-agent"
      : withoutAgents(host),
  on: {
    PostToolUse({ call, failed, subagent }, { mainState, host }) {
      const { delegation } = host.traits;
      if (delegation === false || !delegation.resumeArgument) return undefined;
      if (call.kind !== "task" || failed || !subagent || call.background) return undefined;
      const agent = mainState.get(TASKS).find(({ callId }) => callId === call.id)?.agent ?? call.agent;
      const again = JSON.stringify({ [delegation.resumeArgument]: subagent, [delegation.agentArgument]: agent });
      const text = `To correct or extend a task, resume it rather than start anew; it keeps its context. For this one, call ${call.name} with ${again} and a new prompt.`;
      return { type: "inject", text, once: "task-resume-info" };
    },
  },
};
