import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { smallText } from "../../edit/document.js";
import { filesOverwrittenBy, filesReadBy, isFile, tookEffect } from "../../pipeline/call-files.js";
import type { FileChange, Session, ToolCall } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { sessionKey } from "../../pipeline/state.js";
import { contains, realPath } from "../../system/real-path.js";
import { isAnchored } from "../hashline/tool.js";
import { SeenFiles } from "./seen-files.js";

/** A call that was let through and has not reported back. */
interface Running {
  id: string;
  /** Real paths that count as seen once the call ends, because any change to them is the agent's own. */
  known: string[];
  changes: FileChange[];
}

const MAX_RUNNING = 8;
const MAX_MENTIONS = 20;
const running = new LRUCache<string, Running[]>({ max: 64, ttl: 60 * 60 * 1000 });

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

function refusal(path: string, status: string, { traits }: HostProfile): string {
  const fault = status === "unread" ? "exists and you have not read it" : "has changed since you read it";
  const how = traits.readTool ? "" : " (cat or sed -n, with this full path)";
  return `${path} ${fault}. Read it${how}, then make the change again. Nothing was written.`;
}

export const writeExistingFileGuard: Hook = {
  name: "write-existing-file-guard",
  tier: "core",
  summary:
    "Refuses a write, edit, patch or shell overwrite of a project file that the agent has not read, or that has changed since it did.",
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

    PreToolUse({ call, session }, { state, root, host }) {
      if (call.kind !== "change" && call.kind !== "shell") return;
      const seen = new SeenFiles(state);
      const others = running.get(sessionKey(session)) ?? [];
      const { checked, unchecked } = targetsOf(call, session);
      const project = checked.length > 0 ? realPath(root) : root;
      const reasons = checked.flatMap((path) => {
        const exempt = !contains(project, path) || contains(join(project, ".sisyphus"), path);
        const status = exempt || !isFile(path) || statSync(path).size === 0 ? "current" : seen.status(path);
        return status === "current" || justEdited(path, others) ? [] : refusal(path, status, host);
      });
      if (reasons.length > 0) return { type: "block", reason: reasons.join("\n") };

      // A command may format or fix the files that the agent has just edited.
      const kept = call.kind === "shell" ? seen.edited : unchecked;
      const known = [...checked, ...kept.filter((path) => isFile(path) && seen.status(path) === "current")];
      const changes = call.kind === "change" ? call.changes : [];
      running.set(sessionKey(session), [...others, { id: call.id, known, changes }].slice(-MAX_RUNNING));
      return undefined;
    },

    PostToolUse(event, { state }) {
      const { call, session } = event;
      const seen = new SeenFiles(state);
      const calls = running.get(sessionKey(session)) ?? [];
      const started = calls.findLast(({ id }) => id === call.id);
      if (started) running.set(sessionKey(session), calls.toSpliced(calls.indexOf(started), 1));
      if (!tookEffect(event)) return;
      for (const path of started?.known ?? targetsOf(call, session).checked) seen.record(path, "edited");
      for (const path of filesReadBy(call, session)) seen.record(realPath(path), "read");
    },
  },
};
