// Cortex's mod for Claude Code: it lets the runtime choose the model and the effort of each request, and move a
// failed one to another model. It runs inside the host, without Node, and decides nothing itself.
import type { ModEvent, ModReply } from "../mod.js";
import type { Chunk, Host, On, Step } from "./types.js";
import { agentOf, isFromModel, isRequestOf, withoutRetry } from "./workarounds.js";

/** A request that is under way. */
interface Attempt {
  /** The host's step, with the model that the request really names. */
  step: Step;
  /** What the provider last did with it. */
  outcome?: "answered" | "failed";
  /** The runtime's word on its last failure. */
  verdict?: ModReply;
}

/** The runtime never offers a model twice in a turn, but a user's hook might. */
const MAX_SWITCHES = 20;
const MAIN = "";

/** By agent: each makes one request at a time. */
const attempts = new Map<string, Attempt>();
let mainAgentType: string | undefined;
/** An organisation's guard can hide the host's requests from a mod, which is then not told why a step failed. */
let seesRequests = false;

/**
 * Answers `{}` when the runtime does not, which leaves the request to the host. The sandbox has none of Node's modules,
 * which the plugin kit needs, so the hook scripts' `forward` carries the event.
 */
async function ask($: Host, step: Step, event: ModEvent): Promise<ModReply> {
  try {
    const agent = step.agentId ? (await $.agent.list()).find(({ id }) => id === step.agentId) : undefined;
    const payload = {
      ...event,
      session_id: await $.session.id(),
      cwd: await $.session.cwd(),
      agent_id: step.agentId,
      agent_type: step.agentId ? agent?.type : mainAgentType,
      model: step.model,
    };
    const init = { stdin: JSON.stringify(payload), timeoutMs: 3000 };
    // The host refuses to load a mod that takes `$` or a part of it apart.
    const root = $.plugin.root;
    const onWindows = ["cmd.exe", "/d", "/c", "call", `${root}\\..\\cortex\\scripts\\cortex.cmd`, "ask"];
    const { stdout } = await $.process.run(root.startsWith("/") ? ["sh", `${root}/ask`] : onWindows, init);
    return JSON.parse(stdout || "{}");
  } catch (error) {
    $.ui.log(`Cortex was not asked about a request: ${error}`, { to: "debug" });
    return {};
  }
}

function tell($: Host, message: string | undefined): void {
  if (message) $.ui.log(message);
}

export function register(on: On): void {
  on("classic.UserPromptSubmit", (_$, prompt, next) => {
    if (!prompt.agent_id) mainAgentType = prompt.agent_type;
    return next(prompt);
  });

  on("http.fetch", async ($, request, next) => {
    const attempt = next.origin.plugin === "engine" ? attempts.get(agentOf(request) ?? MAIN) : undefined;
    if (!attempt || !isRequestOf(attempt.step, request)) return next(request);
    seesRequests = true;
    attempt.outcome = "failed";
    const result = await next(request);
    const response = result.value;
    if (response?.ok) Object.assign(attempt, { outcome: "answered", verdict: undefined });
    if (!response || response.ok) return result;

    const { status, headers } = response;
    const waits = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith("retry-after")));
    // A failure counts once, however often the host repeats the request.
    if (!attempt.verdict?.model && !attempt.verdict?.stop) {
      attempt.verdict = await ask($, attempt.step, { hook_event_name: "ModelFailure", status, headers: waits });
      tell($, attempt.verdict.systemMessage);
    }
    const { model, stop } = attempt.verdict;
    return model || stop ? { ...result, value: withoutRetry(response, stop) } : result;
  });

  on("turn.step", async function* ($, step, next) {
    const agent = step.agentId ?? MAIN;
    let standIn: string | undefined;
    for (let switches = 0; ; switches++) {
      const first = step.index === 0 && switches === 0;
      const plan = await ask($, step, { hook_event_name: "ModelRequest", first, effort: step.effort });
      const effort = plan.effort === undefined ? step.effort : (plan.effort ?? undefined);
      const attempt: Attempt = { step: { ...step, model: plan.model ?? standIn ?? step.model, effort } };
      // News of a switch waits until the stand-in answers.
      let news = plan.model && plan.systemMessage;
      if (!news) tell($, plan.systemMessage);

      // Passed on, the chunks of a failed request would end the turn with its error.
      const held: Chunk[] = [];
      let begun = false;
      attempts.set(agent, attempt);
      const stream = next(attempt.step);
      let item = await stream.next();
      for (; !item.done; item = await stream.next()) {
        held.push(item.value);
        if (isFromModel(item.value)) {
          tell($, news);
          [begun, news] = [true, undefined];
        }
        const mayMove = attempt.verdict?.model || (plan.hasFallbacks && attempt.outcome !== "failed");
        if (begun || !mayMove) yield* held.splice(0);
      }
      attempts.delete(agent);

      const failed = item.value.stopReason === null && !begun && !next.signal.aborted;
      const unexplained = attempt.outcome === "answered" || !seesRequests;
      if (failed && unexplained && plan.hasFallbacks) {
        attempt.verdict = await ask($, attempt.step, { hook_event_name: "ModelFailure" });
        tell($, attempt.verdict.stop ?? attempt.verdict.systemMessage);
      }
      standIn = failed && switches < MAX_SWITCHES ? attempt.verdict?.model : undefined;
      if (standIn) continue;
      yield* held;
      return item.value;
    }
  });
}
