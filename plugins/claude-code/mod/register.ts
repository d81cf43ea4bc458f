// Cortex's mod for Claude Code: it lets the runtime choose the model and the effort of each request, and move a
// failed one to another model. It runs inside the host, without Node, and decides nothing itself.
import type { ModEvent, ModReply } from "../../../src/hosts/claude-code/mod.js";

// biome-ignore lint/suspicious/noExplicitAny: the host's types are published only inside its binary
type Loose = any;

/** A request that is under way. */
interface Attempt {
  /** The host's step, with the model that the request really names. */
  step: Loose;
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

/** Answers `{}` when the runtime does not, which leaves the request to the host. */
async function ask($: Loose, step: Loose, event: ModEvent): Promise<ModReply> {
  try {
    const agent = step.agentId && (await $.agent.list()).find(({ id }: Loose) => id === step.agentId);
    const payload = {
      ...event,
      session_id: await $.session.id(),
      cwd: await $.session.cwd(),
      agent_id: step.agentId,
      agent_type: step.agentId ? agent?.type : mainAgentType,
      model: step.model,
    };
    const init = { stdin: JSON.stringify(payload), timeoutMs: 3000 };
    const { stdout } = await $.process.run(["sh", `${$.plugin.root}/ask`], init);
    return JSON.parse(stdout || "{}");
  } catch (error) {
    $.ui.log(`Cortex was not asked about a request: ${error}`, { to: "debug" });
    return {};
  }
}

function tell($: Loose, message: string | undefined): void {
  if (message) $.ui.log(message);
}

/** The host also sends requests of its own, such as for a title, on other models. */
function attemptOf({ url, init }: Loose): Attempt | undefined {
  const attempt = attempts.get(init?.headers?.["x-claude-code-agent-id"] ?? MAIN);
  const opening = `${url} ${String(init?.body).slice(0, 200)}`;
  const itsOwn =
    attempt && opening.includes(attempt.step.model.replace(/\[\w+\]$/, "")) && !url.includes("count_tokens");
  return itsOwn ? attempt : undefined;
}

/** Left alone, the host would retry the failed model for minutes before the step ends. */
function withoutRetry(response: Loose, stop: string | undefined): Loose {
  const headers = { ...response.headers, "x-should-retry": "false" };
  if (!stop) return { ...response, headers };
  const { "content-length": _length, "content-encoding": _encoding, ...others } = headers;
  const text = JSON.stringify({ type: "error", error: { type: "api_error", message: stop } });
  return { status: response.status, ok: false, headers: { ...others, "content-type": "application/json" }, text };
}

export function register(on: Loose): void {
  on("classic.UserPromptSubmit", (_$: Loose, prompt: Loose, next: Loose) => {
    if (!prompt.agent_id) mainAgentType = prompt.agent_type;
    return next(prompt);
  });

  on("http.fetch", async ($: Loose, request: Loose, next: Loose) => {
    const attempt = next.origin.plugin === "engine" ? attemptOf(request) : undefined;
    if (!attempt) return next(request);
    seesRequests = true;
    attempt.outcome = "failed";
    const result = await next(request);
    const response = result.value;
    if (response?.ok) Object.assign(attempt, { outcome: "answered", verdict: undefined });
    if (!response || response.ok) return result;

    const { status, headers } = response;
    const waits = { "retry-after": headers["retry-after"], "retry-after-ms": headers["retry-after-ms"] };
    // A failure counts once, however often the host repeats the request.
    if (!attempt.verdict?.model && !attempt.verdict?.stop) {
      attempt.verdict = await ask($, attempt.step, { hook_event_name: "ModelFailure", status, headers: waits });
      tell($, attempt.verdict.systemMessage);
    }
    const { model, stop } = attempt.verdict;
    return model || stop ? { ...result, value: withoutRetry(response, stop) } : result;
  });

  on("turn.step", async function* ($: Loose, step: Loose, next: Loose) {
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

      // A failed request shows as `engine` chunks alone. Passed on, they would end the turn with its error.
      const held: Loose[] = [];
      let begun = false;
      attempts.set(agent, attempt);
      const stream = next(attempt.step);
      let item = await stream.next();
      for (; !item.done; item = await stream.next()) {
        held.push(item.value);
        if (item.value.kind !== "engine") {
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
