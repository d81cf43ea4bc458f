import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { commandsOf } from "../../pipeline/call-files.js";
import { type Hook, type Slot, write } from "../../pipeline/hook.js";
import { parseShell, pathOf, type SimpleCommand } from "../../shell/parse.js";
import { leadingOptions } from "../../shell/wrappers.js";

interface TmuxSession {
  name: string;
  /** The options that pick its server. */
  server: string[];
}

const OPEN: Slot<TmuxSession[]> = { name: "tmux.open", initial: [] };
/** Only these are ended, so that a session which the user asked to keep can have any other name. */
const OWN_NAME = /^(cortex|omo)-[\w-]{1,64}$/;
const MAX_OPEN = 50;
const KILL_TIMEOUT_MS = 800;

function afterCommand(open: TmuxSession[], command: SimpleCommand): TmuxSession[] {
  if (command.program !== "tmux") return open;
  const global = leadingOptions(command.argv.slice(1), "-L -S -f -c -T");
  const [label, socket] = [global.options.get("-L"), global.options.get("-S")];
  const place = socket ? pathOf(socket, command) : label?.static ? label.text : undefined;
  if ((socket ?? label) && !place) return open;
  const server = place ? [socket ? "-S" : "-L", place] : [];
  const [verb, ...args] = global.rest;
  const { options } = leadingOptions(args, "-s -t -n -c -e -f -F -x -y");
  const without = (name?: string): TmuxSession[] =>
    open.filter((each) => each.server.join() !== server.join() || (name !== undefined && each.name !== name));

  if (verb?.text === "kill-server") return without();
  if (verb?.text === "kill-session") return without(options.get("-t")?.text.replace(/^=|[:.].*/g, "") ?? "");
  const name = options.get("-s")?.text ?? "";
  // With `-A` the session may have been someone else's.
  const creates = (verb?.text === "new" || verb?.text === "new-session") && !options.has("-A") && OWN_NAME.test(name);
  return creates ? [...without(name), { name, server }].slice(-MAX_OPEN) : open;
}

export const interactiveBashSession: Hook = {
  name: "interactive-bash-session",
  tier: "core",
  summary:
    "Tracks the `cortex-*` tmux sessions that the agent starts, lists the open ones, and ends them with its session.",
  needs: ["PostToolUse", "SessionEnd"],
  optIn: { key: "tmux.enabled", enabled: ({ tmux }) => tmux.enabled },
  limits: ({ caveats }) => caveats.sessionEnd,
  on: {
    SessionStart: () => ({
      type: "inject",
      text: "Run interactive programs in tmux, in sessions named cortex-NAME. Those are ended when this session ends.",
      once: "tmux-names",
    }),

    PostToolUse({ call, session, failed }, { state }) {
      const { tmux_command: given } = call.args;
      const ownTool = call.name.endsWith("interactive_bash") && typeof given === "string";
      const commands = ownTool ? parseShell(`tmux ${given}`, session.cwd).commands : commandsOf(call, session);
      const before = state.get(OPEN);
      const open = failed ? before : commands.reduce(afterCommand, before);
      if (JSON.stringify(open) === JSON.stringify(before)) return;
      state.set(OPEN, open);
      return { type: "inject", text: `Your open tmux sessions: ${open.map(({ name }) => name).join(", ") || "none"}.` };
    },

    SessionEnd(_event, { state, env }) {
      const open = state.get(OPEN);
      if (open.length === 0) return;
      state.set(OPEN, []);
      // Killing a session that has already ended fails, which does no harm. `=` asks for the exact name, not a prefix.
      return write(() =>
        Promise.allSettled(
          open.map(({ name, server }) =>
            promisify(execFile)("tmux", [...server, "kill-session", "-t", `=${name}`], {
              env,
              timeout: KILL_TIMEOUT_MS,
              windowsHide: true,
            }),
          ),
        ),
      );
    },
  },
};
