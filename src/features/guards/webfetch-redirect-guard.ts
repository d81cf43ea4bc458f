// It makes no request and rewrites no URL: a hook runs before the host's permission check, so following a redirect
// here would reach an address that the user has not allowed.
import type { Hook, Slot } from "../../pipeline/hook.js";

/** The redirects that the agent has followed by hand, in order. The last is the URL that it would fetch next. */
const CHAIN: Slot<string[]> = { name: "webfetch.chain", initial: [] };
const MAX_HOPS = 10;
const MAX_URL_CHARS = 4096;
/** How Claude Code hands a redirect to another site back to the model. */
const HANDED_BACK = /^REDIRECT DETECTED[\s\S]*?^\s*Redirect URL[^:\n]*: (\S+)/m;
const ENDLESS = /too many redirects|redirected too many times|redirect (count|loop)|maximum .{0,20}redirects/i;
/** OpenCode gives this one error both for a redirect loop and for a server that does not answer. */
const NO_ANSWER = /^Transport error/;
const ADVICE = "Do not fetch it again; find another source.";

export const webfetchRedirectGuard: Hook = {
  name: "webfetch-redirect-guard",
  tier: "core",
  summary:
    "Ends a chain of redirects that loops or passes 10 hops with a short error. It makes no request itself, so every hop stays under the host's permissions.",
  stage: "rewrite",
  needs: ["PostToolUse"],
  standsDown: ({ traits, native }) =>
    traits.fetchTool
      ? native.redirectLimit && "the host's fetch tool bounds redirects itself"
      : "the host has no fetch tool",
  limits: ({ caveats }) => caveats.fetch,
  on: {
    PostToolUse({ call, output, failed }, { state }) {
      if (call.kind !== "fetch") return;
      if (failed) {
        const cause = ENDLESS.test(output) ? "redirects without end" : "cannot be reached, or redirects without end";
        const known = ENDLESS.test(output) || NO_ANSWER.test(output);
        return known ? { type: "inject", text: `That URL ${cause}. ${ADVICE}` } : undefined;
      }
      const next = output.startsWith("REDIRECT") ? HANDED_BACK.exec(output)?.[1]?.slice(0, MAX_URL_CHARS) : undefined;
      if (!next) return;
      const url = call.url.slice(0, MAX_URL_CHARS);
      const chain = state.get(CHAIN).at(-1) === url ? state.get(CHAIN) : [url];
      const fault = chain.includes(next) ? "in a loop" : chain.length > MAX_HOPS ? `more than ${MAX_HOPS} times` : "";
      state.set(CHAIN, fault ? [] : [...chain, next]);
      return fault ? { type: "replaceOutput", output: `Error: ${chain[0]} redirects ${fault}. ${ADVICE}` } : undefined;
    },
  },
};
