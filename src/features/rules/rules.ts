import { basename } from "node:path";
import { approvedRulesOf } from "../../memory/approved-rules.js";
import { describeRule } from "../../memory/describe-work.js";
import type { Hook } from "../../pipeline/hook.js";
import { oneLine } from "../../text/clip.js";
import { mayRunOrChange, scriptOf } from "./call-reading.js";
import { rulePlaces } from "./places.js";
import { brokenRule, opensShell, whyUnreadable } from "./rule-match.js";

export const approvedRules: Hook = {
  name: "approved-rules",
  tier: "memory",
  profile: "memory",
  summary:
    "Blocks an edit or a command that breaks a rule which a person approved in `cortex review`, and cites the rule.",
  stage: "guard",
  guard: true,
  protects: "approved rules are not enforced",
  needs: ["PreToolUse:block"],
  // A guard that overruns lets the call pass. Behind a long read of the database, the call has to wait instead.
  timeoutMs: 600_000,
  on: {
    async PreToolUse({ call, session }, context) {
      if (!mayRunOrChange(call)) return;
      const { ledger, paths } = context;
      for (const { scopeId, root, commands } of rulePlaces(call, session, context)) {
        const rules = await approvedRulesOf(ledger, scopeId);
        const unreadable = rules.length > 0 && whyUnreadable(call, session.cwd);
        if (unreadable)
          return {
            type: "block",
            reason: `This project's rules cannot be checked against this command, because ${unreadable}. Split it up, and write long text with a file tool.`,
          };
        if (rules.length > 0 && context.host.traits.hidesTypedInput && opensShell(call, session.cwd))
          return {
            type: "block",
            reason:
              "This project's rules cannot be checked against a shell that waits for input. Run each command as a call of its own.",
          };
        const rule = brokenRule(rules, call, session.cwd, root, paths.userHome, commands);
        if (!rule) continue;
        const name = commands ? `rule c${rule.id} of ${root}` : `this project's rule c${rule.id}`;
        return {
          type: "block",
          reason: `Blocked by ${name}: ${describeRule(rule)}. Reason: ${oneLine(rule.reason, 1024)}`,
        };
      }
      return undefined;
    },
  },
};

/** The command itself, its package for `npx`, or the file that `node` runs. */
const isCortex = (word: string): boolean =>
  /^cortex(-context)?(@.*)?$/.test(basename(word)) || word.endsWith("dist/cli/main.js");
const LAUNCHER = /^(node|npx|npm|pnpm|pnpx|yarn|bun|bunx)$/;

/** The command and its operands, if these words run Cortex. */
export function cortexOperands(words: readonly string[]): string[] {
  const at = words.findIndex(isCortex);
  if (at < 0 || (at > 0 && !LAUNCHER.test(basename(words[0] ?? "")))) return [];
  return words.slice(at + 1).filter((word, index, rest) => !word.startsWith("-") && rest[index - 1] !== "--scope");
}

/** The last three print a token or a sign-in link, with which the dashboard or the API approves. */
const FOR_PEOPLE = new Set([
  "review",
  "purge",
  "handoff purge",
  "forget",
  "team",
  "join",
  "trust",
  "dashboard",
  "serve",
  "token",
]);

export const reviewGuard: Hook = {
  name: "review-guard",
  tier: "memory",
  profile: "memory",
  summary:
    "Refuses an agent's shell call to `cortex review`, `purge`, `forget`, `team`, `join`, `trust`, `dashboard`, `serve` or `token`, which are a person's to run. It is no sandbox.",
  stage: "guard",
  guard: true,
  protects: "an agent can approve its own proposals and trust a repository",
  needs: ["PreToolUse:block"],
  on: {
    PreToolUse({ call, session }) {
      const name = scriptOf(call, session.cwd)
        .commands.map(({ argv }) => cortexOperands(argv.map(({ text }) => text)))
        .map(([command, action]) => (command === "handoff" ? `${command} ${action}` : command))
        .find((command) => command !== undefined && FOR_PEOPLE.has(command));
      if (name)
        return {
          type: "block",
          reason: `Only a person may run "cortex ${name}". Ask the user to run it in their own terminal.`,
        };
    },
  },
};
