import { commandsOf } from "../../pipeline/call-files.js";
import type { Hook } from "../../pipeline/hook.js";

const PLAIN_READ = /^(cat|(head|tail)( -n ?\d+| -\d+)?) [^-]/;

export const bashFileReadGuard: Hook = {
  name: "bash-file-read-guard",
  tier: "core",
  profile: "strict",
  summary: "Points out the read tool, once, when a bare `cat`, `head` or `tail` reads a file. It never blocks.",
  needs: ["PreToolUse"],
  standsDown: ({ traits }) => !traits.readTool && "the host has no read tool: the shell is how it reads",
  on: {
    PreToolUse({ call, session }) {
      const [command, ...others] = commandsOf(call, session);
      if (!command || others.length > 0 || command.redirections.length > 0) return;
      if (!PLAIN_READ.test(command.argv.map(({ text }) => text).join(" "))) return;
      const text = "Use the read tool to look at a file: it numbers the lines as edits need them, and takes a range.";
      return { type: "inject", text, priority: "low", once: "bash-file-read" };
    },
  },
};
