import { agentHooks } from "../../src/features/agents/index.js";
import { stopContinuationGuard } from "../../src/features/continuation/stop-continuation-guard.js";
import { delegationHooks } from "../../src/features/delegation/index.js";
import { planHooks } from "../../src/features/plans/index.js";
import { arbiter } from "../../src/pipeline/arbiter/arbiter.js";
import { sessionTracker } from "../../src/pipeline/session/tracker.js";
import { hookRig } from "./hooks.js";

/** The agent hooks, with the tracker and the arbiter that they rest on. */
export const agentRig = (options = {}) =>
  hookRig([sessionTracker, arbiter, stopContinuationGuard, ...planHooks, ...agentHooks, ...delegationHooks], options);

let serial = 0;
const call = (name, action) => ({ id: `call${++serial}`, name, args: {}, ...action });

export const shell = (command) => call("bash", { kind: "shell", command });
export const change = (path, more = {}) =>
  call("write", { kind: "change", changes: [{ path, op: "write", edits: [], ...more }] });
export const task = (agent, more = {}) =>
  call("task", { kind: "task", prompt: "Do it", description: "Job", agent, background: false, ...more });
export const tool = (name, args) => call(name, { kind: "other", args });
