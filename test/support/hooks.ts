import { onTestFinished } from "vitest";
import { contextInjector } from "../../src/pipeline/context-injector.js";
import { HookEngine } from "../../src/pipeline/engine.js";
import { tempCortex, tempRepo } from "./home.js";

const EVENTS =
  "SessionStart Message PreToolUse PostToolUse ToolDefinition Todos Params Transform ModelError Attention Stop PreCompact PostCompact SessionEnd";
const EFFECTS =
  "block rewriteInput replaceOutput inject continue setParams switchModel switchAgent repairHistory compact notify";

/** A host that sends every event and applies every effect. */
export const ABLE_HOST = Object.fromEntries(EVENTS.split(" ").map((event) => [event, EFFECTS.split(" ")]));

/**
 * Runs `hooks` in the real engine, in a throw-away home and repository. The profile is `strict`, so that all of
 * them run, unless `config` names another.
 * `send("Message", { text })` returns the settled effects by type; `notify` is a list of messages.
 */
export async function hookRig(hooks, { config = {}, files = {}, host = "claude-code", abilities = ABLE_HOST } = {}) {
  const cortex = await tempCortex({ profile: "strict", ...config });
  const root = tempRepo("https://example.com/org/repo.git", files);
  const start = () => new HookEngine(cortex, [contextInjector, ...hooks]);
  let engine = start();
  onTestFinished(() => engine.flush());
  return {
    cortex,
    root,
    scopeId: "git:example.com/org/repo",
    async send(type, payload = {}, session = {}, caller = {}) {
      const event = { type, session: { host, id: "s1", cwd: root, ...session }, ...payload };
      const profile = cortex.hosts.find(({ name }) => name === event.session.host);
      const effects = await engine.run(event, { host: { ...profile, abilities }, ...caller });
      const notices = effects.filter((effect) => effect.type === "notify").map((effect) => effect.message);
      return {
        ...Object.fromEntries(effects.map((effect) => [effect.type, effect])),
        ...(notices.length > 0 && { notify: notices }),
      };
    },
    useMainState: (work) => engine.useMainState({ host, id: "s1", cwd: root }, {}, work),
    /** Waits until the events so far are stored. */
    settle: () => engine.flush(),
    /** As after a restart of the runtime: only what was stored remains. */
    async restart() {
      await engine.flush();
      engine = start();
    },
  };
}
