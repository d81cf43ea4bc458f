import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { smallText } from "../../edit/document.js";
import { filesOverwrittenBy, filesReadBy, isFile, tookEffect } from "../../pipeline/call-files.js";
import type { Effect } from "../../pipeline/effects.js";
import type { FileChange, Session, ToolCall } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { isStrict } from "../../pipeline/session/strict.js";
import { sessionKey } from "../../pipeline/state.js";
import { isIgnored, isTracked } from "../../scope/git.js";
import { contains, realPath } from "../../system/real-path.js";
import { isAnchored } from "../hashline/tool.js";
import { SeenFiles } from "./seen-files.js";

/** A call that was let through and has not reported back. */
interface Running {
  id: string;
  startedAt: number;
  /** Real paths that count as seen once the call ends, because any change to them is the agent's own. */
  known: string[];
  changes: FileChange[];
}

const MAX_RUNNING = 8;
const MAX_COMMANDS = 200;
const MAX_MENTIONS = 20;
const running = new LRUCache<string, Running[]>({ max: 64, ttl: 60 * 60 * 1000 });
/** When each of a session's latest shell commands ran. */
const commandTimes = new LRUCache<string, [start: number, end: number][]>({ max: 64 });

/** Real paths. `checked` must have been read first; `unchecked` are only moved, edited by anchor or overwritten on purpose. */
function targetsOf(call: ToolCall, session: Session): { checked: string[]; unchecked: string[] } {
  if (call.kind !== "change") return { checked: filesOverwrittenBy(call, session).map(realPath), unchecked: [] };
  // An anchored edit fails by itself when its lines have changed, and its error gives the model fresh anchors.
  const safe = ({ op, edits }: FileChange): boolean =>
    op === "write" ? call.args.overwrite === true : op === "modify" && (edits.length === 0 || isAnchored(call));
  const checked = call.changes.flatMap((change) => [safe(change) ? [] : change.path, change.movedTo ?? []].flat());
  return { checked: checked.map(realPath), unchecked: call.changes.filter(safe).map(({ path }) => realPath(path)) };
}

/** Whether a parallel edit of the agent's own, whose result is still on its way, explains the change. */
function justEdited(path: string, calls: readonly Running[]): boolean {
  const changes = calls.flatMap((call) => call.changes).filter((change) => realPath(change.path) === path);
  const text = changes.length > 0 ? smallText(path) : undefined;
  if (text === undefined) return false;
  const landed = ({ before, after }: FileChange["edits"][number]): boolean =>
    text.includes(after) && (after.includes(before) || !text.includes(before));
  return changes.some(({ edits }) => edits.length > 0 && edits.every(landed));
}

/** Leaves out what git ignores, and untracked files that one of the agent's own commands made, such as a scaffold. */
async function worthKeeping(root: string, paths: readonly string[], session: Session): Promise<string[]> {
  const isExpendable = async (path: string): Promise<boolean> => {
    const born = statSync(path).birthtimeMs;
    const own = commandTimes.get(sessionKey(session))?.some(([start, end]) => start < born && born < end);
    return (own && !(await isTracked(root, path))) || isIgnored(root, path);
  };
  const expendable = await Promise.all(paths.map(isExpendable));
  return paths.filter((_path, index) => !expendable[index]);
}

function refusal(path: string, status: string, { traits }: HostProfile): string {
  const fault = status === "unread" ? "exists and you have not read it" : "has changed since you read it";
  const how = traits.readTool ? "" : " (cat or sed -n, with this full path)";
  return `${path} ${fault}. Read it${how}, then make the change again. Nothing was written.`;
}

export const writeExistingFileGuard: Hook = {
  name: "write-existing-file-guard",
  tier: "core",
  summary:
    "Refuses a write tool that would replace the whole of an unread project file that git does not ignore. In a strict session it refuses any write, edit, patch or shell overwrite of a file that is unread or has changed since it was read.",
  stage: "guard",
  needs: ["PreToolUse:block", "PostToolUse"],
  limits: ({ traits }) =>
    !traits.readTool && "a read counts when a shell command such as `cat` or `sed -n` names the file",
  guard: true,
  protects: "an agent can overwrite files that it has not read, and changes that you made since",
  on: {
    Message({ text, session }, { state, host }) {
      if (!host.traits.attachesMentions) return;
      const seen = new SeenFiles(state);
      for (const [mention] of [...text.matchAll(/(?<=^@|\s@)[^\s#]*\w/g)].slice(0, MAX_MENTIONS)) {
        seen.record(realPath(resolve(session.cwd, mention)), "read");
      }
    },

    PreToolUse({ call, session }, context) {
      if (call.kind !== "change" && call.kind !== "shell") return;
      const { state, root, host } = context;
      const seen = new SeenFiles(state);
      const others = (): Running[] => running.get(sessionKey(session)) ?? [];
      const changes = call.kind === "change" ? call.changes : [];
      const { checked, unchecked } = targetsOf(call, session);
      const strict = isStrict(context);
      const replaced = changes.flatMap(({ op, path }) => (op === "write" ? realPath(path) : []));
      const guarded = strict ? checked : checked.filter((path) => replaced.includes(path));
      const project = guarded.length > 0 ? realPath(root) : root;
      const unseen = guarded.filter((path) => {
        const exempt = !contains(project, path) || contains(join(project, ".sisyphus"), path);
        const status = exempt || !isFile(path) || statSync(path).size === 0 ? "current" : seen.status(path);
        return (status === "unread" || (strict && status === "changed")) && !justEdited(path, others());
      });

      const decide = (refused: string[]): Effect<"block"> | undefined => {
        const reasons = refused.map((path) => refusal(path, seen.status(path), host));
        if (reasons.length > 0) return { type: "block", reason: reasons.join("\n") };
        // A command may format or fix the files that the agent has just edited.
        const kept = call.kind === "shell" ? seen.edited : unchecked;
        const known = [...checked, ...kept.filter((path) => isFile(path) && seen.status(path) === "current")];
        running.set(
          sessionKey(session),
          [...others(), { id: call.id, startedAt: Date.now(), known, changes }].slice(-MAX_RUNNING),
        );
        return undefined;
      };
      return strict || unseen.length === 0 ? decide(unseen) : worthKeeping(project, unseen, session).then(decide);
    },

    PostToolUse(event, { state }) {
      const { call, session } = event;
      const seen = new SeenFiles(state);
      const calls = running.get(sessionKey(session)) ?? [];
      const started = calls.findLast(({ id }) => id === call.id);
      if (started) running.set(sessionKey(session), calls.toSpliced(calls.indexOf(started), 1));
      if (!tookEffect(event)) return;
      if (started && call.kind === "shell") {
        const earlier = commandTimes.get(sessionKey(session))?.slice(-MAX_COMMANDS) ?? [];
        // The clock counts whole milliseconds, and a file's time has fractions.
        commandTimes.set(sessionKey(session), [...earlier, [started.startedAt + 1, Date.now() + 1]]);
      }
      for (const path of started?.known ?? targetsOf(call, session).checked) seen.record(path, "edited");
      for (const path of filesReadBy(call, session)) seen.record(realPath(path), "read");
    },
  },
};
