import { agentHooks } from "../../src/features/agents/index.js";
import { stopContinuationGuard } from "../../src/features/continuation/stop-continuation-guard.js";
import { delegationHooks } from "../../src/features/delegation/index.js";
import { planHooks } from "../../src/features/plans/index.js";
import { arbiter } from "../../src/pipeline/arbiter/arbiter.js";
import { sessionTracker } from "../../src/pipeline/session/tracker.js";
import { hookRig } from "./hooks.js";

/** The agent hooks, with the tracker and the arbiter that they rest on. */
export const agentRig = ({ hooks = [], ...options } = {}) =>
  hookRig(
    [sessionTracker, arbiter, stopContinuationGuard, ...planHooks, ...agentHooks, ...delegationHooks, ...hooks],
    options,
  );

/** Refuses the prompt "refused", after the other hooks have asked for their text. */
export const lateRefusal = {
  name: "late-refusal",
  stage: "arbitrate",
  on: { Message: ({ text }) => (text === "refused" ? { type: "block", reason: "No." } : undefined) },
};

/** After the command "crowd", asks for more urgent text than can be delivered or kept waiting. */
export const crowd = {
  name: "crowd",
  on: {
    PostToolUse: ({ call }, { config }) =>
      Array.from({ length: call.command === "crowd" ? 17 : 0 }, (_, at) => ({
        type: "inject",
        priority: "critical",
        text: `${at}`.padEnd(config.injection.max_bytes, "."),
      })),
  },
};

let serial = 0;
const call = (name, action) => ({ id: `call${++serial}`, name, args: {}, ...action });

export const shell = (command) => call("bash", { kind: "shell", command });
export const change = (path, more = {}) =>
  call("write", { kind: "change", changes: [{ path, op: "write", edits: [], ...more }] });
export const task = (agent, more = {}) =>
  call("task", { kind: "task", prompt: "Do it", description: "Job", agent, background: false, ...more });
export const tool = (name, args) => call(name, { kind: "other", args });
