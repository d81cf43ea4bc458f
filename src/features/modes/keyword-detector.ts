import { parseCommand } from "../../pipeline/commands.js";
import { type EffectAt, notice } from "../../pipeline/effects.js";
import type { Hook, Slot } from "../../pipeline/hook.js";
import { canApply, withoutAgents } from "../../pipeline/host-profile.js";
import { isFromUser, isPlanning } from "../../pipeline/session/prompt.js";
import { becomeStrict } from "../../pipeline/session/strict.js";
import { keywords, proseOf } from "../../text/keywords.js";
import { highEffort } from "./effort.js";
import { asksForUltrawork } from "./ultrawork-request.js";

/** Lasts from the prompt that asked for it to the user's next, through any automatic turns. */
const ULTRAWORK_ON: Slot<boolean> = { name: "ultrawork", initial: false };

const ULTRAWORK_TEXT = `Ultrawork mode is on: the user wants this finished in full, without being asked along the way.
1. Read the code involved before you change it. Give independent searches to sub-agents, in parallel.
2. Write the steps into your todo list now, and keep it true. You will be sent back to any item left open.
3. Do the whole task: no stubs, no reduced scope, no weakened tests.
4. Run the tests or the program, and report what you saw.
Stop early only for something that only the user can give, on a line that starts "BLOCKED:".`;

const OPT_IN_MODES = [
  {
    name: "search",
    pattern: keywords(
      ["search", "find", "locate", "grep", "look (?:for|up)", "where (?:is|are)", "list all", "tìm"],
      ["검색", "찾아", "検索", "探して", "搜索", "查找"],
    ),
    text: "Search mode: run several different searches at once, by name, by content and by caller. Go on past the first hit, and answer with every place found, by path and line.",
  },
  {
    name: "analyze",
    pattern: keywords(
      ["analy[sz]e", "investigate", "debug", "diagnose", "review", "why (?:is|does)", "how (?:to|does)", "phân tích"],
      ["분석", "조사", "分析", "調査", "调查", "调试"],
    ),
    text: "Analyze mode: gather the evidence before you conclude or change anything. Read the code involved, weigh more than one cause, and say what you checked and what you only infer.",
  },
] as const;

const ultraworkText = { type: "inject", priority: "high", text: ULTRAWORK_TEXT } as const;

export const keywordDetector: Hook = {
  name: "keyword-detector",
  tier: "core",
  summary:
    "`ulw` or `ultrawork` in a prompt enters ultrawork mode, makes the session strict and raises the reasoning effort to high. A refusal, a question about it or a quotation does not. Search and analyze modes are opt-in (`keywords`).",
  needs: ["Message:inject"],
  limits: (host) =>
    canApply(host, "Params", "setParams")
      ? host.caveats.params
      : "the effort stays as it is, since the host lets no hook change it",
  standsDown: withoutAgents,
  on: {
    Message(event, context) {
      const { state, config } = context;
      if (!isFromUser(event)) return state.get(ULTRAWORK_ON) ? highEffort(event.effort) : undefined;
      const prose = proseOf(event.text);
      const asked = asksForUltrawork(event.text) || parseCommand(event.text)?.name === "ulw-loop";
      if (asked) becomeStrict(context);
      state.set(ULTRAWORK_ON, asked && !isPlanning(event.session));
      const effects: EffectAt<"Message">[] = OPT_IN_MODES.filter(
        ({ name, pattern }) => config.keywords[name] && pattern.test(prose),
      ).map(({ text }) => ({ type: "inject", text }));
      if (!state.get(ULTRAWORK_ON)) return effects;
      return [ultraworkText, notice("ultrawork mode."), ...highEffort(event.effort), ...effects];
    },
    Params: ({ effort }, { state }) => (state.get(ULTRAWORK_ON) ? highEffort(effort) : undefined),
    PostCompact: (_event, { state }) => (state.get(ULTRAWORK_ON) ? ultraworkText : undefined),
  },
};
