import type { Ledger } from "../../memory/ledger.js";
import { getMemory } from "../../memory/memories.js";
import { isStated } from "../../memory/stated.js";
import { asUser } from "../../memory/user-scope.js";
import type { Hook } from "../../pipeline/hook.js";
import { USER_SCOPE } from "../../scope/id.js";
import { commandWords } from "../rules/rule-match.js";
import { cortexOperands } from "../rules/rules.js";

const ASK = "Ask the user to run it in their own terminal.";
const INSTRUCTIONS_FILE = /(?:^|\/)(?:CLAUDE|AGENTS)[\w.]*\.md$/;

async function namesUsersMemory(ledger: Ledger, operands: readonly string[]): Promise<boolean> {
  for (const id of operands.flatMap((word) => /^#?(\d{1,15})$/.exec(word)?.[1] ?? [])) {
    const memory = await getMemory(asUser(ledger), { id: Number(id) }, { retired: true }).catch(() => undefined);
    if (memory && (memory.scope_id === USER_SCOPE || isStated(memory))) return true;
  }
  return false;
}

async function objection(words: readonly string[], ledger: Ledger): Promise<string | undefined> {
  const [command, ...operands] = cortexOperands(words);
  if (command === undefined) return undefined;
  if (words.includes("--all-scopes")) return `Only a person may search all scopes. Search this one without that flag.`;
  const imports = command === "import" && operands.some((word) => INSTRUCTIONS_FILE.test(word));
  if (imports || words.some((word) => word === "--global" || word.replace(/^.*=/, "") === USER_SCOPE))
    return `The user's global memory is theirs to change. To propose one for review, call cortex_save with scope "global".`;
  if (command === "share") return `Only a person may run "cortex share". ${ASK}`;
  if ((command === "edit" || command === "restore") && (await namesUsersMemory(ledger, operands)))
    return `That memory is in the user's own words. ${ASK}`;
  return undefined;
}

export const ownScopeGuard: Hook = {
  name: "own-scope-guard",
  tier: "memory",
  profile: "memory",
  summary:
    "Refuses an agent's shell call that searches all scopes, writes to the user's own scope, or shares or rewords what the user stated. It is no sandbox.",
  stage: "guard",
  guard: true,
  protects: "an agent can read every project's memory and write to yours",
  needs: ["PreToolUse:block"],
  on: {
    async PreToolUse({ call, session }, { ledger }) {
      if (call.kind !== "shell") return;
      for (const words of commandWords(call.command, session.cwd)) {
        const reason = await objection(words, ledger);
        if (reason) return { type: "block", reason };
      }
    },
  },
};
