import { type InputPatch, notice } from "../../pipeline/effects.js";
import type { Session } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { findSkills } from "../../skills/skills.js";
import { unknownName } from "../../system/validate.js";
import { agentSettingFaults, categoriesOf, ROLE, roleOf } from "../agents/roles.js";
import { inPlanMode } from "../plans/active-plan.js";
import { BACKGROUND_TOOL, categoryOf, hasExtendedTaskTool, skillsOf, type TaskCall } from "./task-request.js";
import { TASKS, targetOf, taskOf } from "./tasks.js";

/** A task that has been silent for this long has probably ended unnoticed, so it no longer counts towards the cap. */
const LOST_MS = 30 * 60_000;

function overCap(
  call: TaskCall,
  agent: string | undefined,
  session: Session,
  { config, mainState }: HookContext,
): string | undefined {
  const { max_concurrency, max_depth } = config.delegation;
  const depth = session.subagent ? (taskOf(mainState, session.subagent)?.depth ?? 1) : 0;
  if (depth >= max_depth) return `sub-agents may nest only ${max_depth} deep (delegation.max_depth). Do this yourself`;
  // The host's own agents are under the host's own caps, and the background tool has a queue.
  if (!roleOf(config, agent) || call.name === BACKGROUND_TOOL) return undefined;
  const running = mainState
    .get(TASKS)
    .filter(
      (task) =>
        task.status === "running" &&
        roleOf(config, task.agent) &&
        Date.now() - (task.activeAt ?? task.askedAt) < LOST_MS,
    );
  if (running.length < max_concurrency) return undefined;
  return `${running.length} tasks are running, which is the limit (delegation.max_concurrency). Send this one again when one has finished`;
}

function wrongRequest(
  call: TaskCall,
  agent: string | undefined,
  session: Session,
  context: HookContext,
): string | undefined {
  const { config } = context;
  const category = categoryOf(call);
  const categories = [...categoriesOf(config).keys()];
  if (category && !categories.includes(category)) {
    return `${unknownName("category", category, categories)} The categories are ${categories.join(", ")}`;
  }
  const role = roleOf(config, agent);
  if (category && !role) return `categories run ${ROLE.worker.name}, which is in disabled_agents`;
  if (role?.writes === "anything" && inPlanMode(session)) {
    return `${agent} changes code, which plan mode does not allow`;
  }
  if (hasExtendedTaskTool(context.host) && call.args.run_in_background === true && !call.background) {
    return "to run a task in the background, call background_task with the same arguments";
  }
  const asked = skillsOf(call);
  const known = asked.length > 0 ? findSkills(context).skills.map(({ name }) => name) : [];
  const missing = asked.find((name) => !known.includes(name));
  return missing && `load_skills: ${unknownName("skill", missing, known)}`;
}

function patchFor(call: TaskCall, agent: string | undefined, { config, host }: HookContext): InputPatch | undefined {
  const category = categoryOf(call);
  const skills = skillsOf(call);
  const target = agent === call.agent ? undefined : { args: { subagent_type: agent } };
  if (!category && skills.length === 0) return target;
  // Such a host has a `skill` tool of its own, which starts no servers.
  const tool = hasExtendedTaskTool(host) ? "the cortex_skill tool" : "Cortex's skill tool";
  const lines = [
    skills.length > 0 &&
      `Before anything else, load each of these skills with ${tool}: ${skills.map((name) => JSON.stringify(name)).join(", ")}.`,
    category && `This task is of the kind "${category}": ${categoriesOf(config).get(category)}.`,
  ];
  const prompt = `${lines.filter(Boolean).join("\n")}\n\n${call.prompt}`;
  return { prompt, ...target };
}

export const delegation: Hook = {
  name: "delegation",
  tier: "memory",
  summary:
    "Gives a delegated task its category's worker and tells it to load its `load_skills`, and holds tasks to `delegation.max_concurrency` and `delegation.max_depth`.",
  stage: "rewrite",
  needs: ["PreToolUse:block"],
  limits: ({ caveats }) => caveats.delegation,
  protects: "categories and load_skills are ignored, and foreground tasks have no cap",
  guard: true,
  standsDown: withoutAgents,
  on: {
    SessionStart: (_event, { config }) => agentSettingFaults(config).map((fault) => notice(fault, "warning", fault)),
    PreToolUse({ call, session }, context) {
      const { task_id } = call.args;
      // The background tools would accept the id of any of the host's sessions, so refuse all but this conversation's
      // tasks.
      if (
        call.name.startsWith("background_") &&
        typeof task_id === "string" &&
        task_id !== "" &&
        !taskOf(context.mainState, task_id)
      ) {
        return { type: "block", reason: `This conversation has no task ${JSON.stringify(task_id.slice(0, 100))}.` };
      }
      if (call.kind !== "task") return undefined;
      const agent = targetOf(call, context);
      const refusal = wrongRequest(call, agent, session, context) ?? overCap(call, agent, session, context);
      if (refusal) return { type: "block", reason: `The task was not started: ${refusal.replace(/[^?]$/, "$&.")}` };
      const patch = context.can("rewriteInput") ? patchFor(call, agent, context) : undefined;
      return patch && { type: "rewriteInput", patch };
    },
  },
};
