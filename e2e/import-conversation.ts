// One conversation on each real host, with everything that an import must tell from what was said.
import { join } from "node:path";
import { ClaudeCode, Codex, OpenCode, OpenCode2, shell, subagent, summariser, task } from "./harness/index.js";

const OPENCODE_STORE = ".local/share/opencode/opencode.db";

export const HISTORIES = [
  { label: "claude-code", Host: ClaudeCode, history: ".claude/projects", fork: ["--fork-session"] },
  { label: "codex", Host: Codex, history: ".codex/sessions", fork: ["fork"] },
  { label: "opencode", Host: OpenCode, history: OPENCODE_STORE, fork: ["--fork"] },
  { label: "opencode-2", Host: OpenCode2, history: OPENCODE_STORE, fork: ["--fork"] },
];

/** With Cortex set up: a recall, a tool, a sub-agent, a secret, a compaction, a command and a fork. */
export async function converse(world, { label, Host, history, fork }) {
  const host = new Host(world);
  await host.setup();
  const cwd = world.repo("shop", {
    "AGENTS.md": "Indent with tabs.\n",
    ".claude/commands/greet.md": "Greet $ARGUMENTS",
  });
  await world.cortex(["save", "Staging port", "The staging database listens on port 6543."], { cwd });
  const counter = subagent("Count the migrations", [
    "There are twelve migrations, and the newest of them adds the table of invoices.",
  ]);
  const { sessionId } = await host.run({
    cwd,
    prompt: "Which port does the staging database listen on? <private>swordfish</private>",
    script: [
      { text: "Let me look at the settings.", calls: [shell("echo tool-noise")] },
      task("Count the migrations"),
      { text: "Now the calendar.", calls: [shell("true")], tokens: 990_000 },
      "It listens on 6543.",
    ],
    branches: [
      summariser(["A summary of the talk.", "A summary of the talk."]),
      // After a compaction, OpenCode 2 quotes the task in the first message of the main conversation.
      {
        ...counter,
        matches: (request) => counter.matches(request) && !request.text.includes("</conversation-checkpoint>"),
      },
    ],
  });
  const forked = label === "codex" ? { args: [...fork, sessionId] } : { args: fork, resume: sessionId };
  const last = await host.run({ cwd, ...forked, prompt: "/greet Ada", script: ["Hello, Ada."] });
  return { cwd, sessions: [sessionId, last.sessionId], path: join(world.home, history) };
}
