// Actions as sources. Their `content` is a readable form of the action, for search and for display.
import { basename } from "node:path";
import type { Action } from "../model/action.js";
import { sha256 } from "../scope/id.js";
import type { SourceRow } from "../store/sources.js";

/** The `author` of every action. Anyone may use that name for a source, so tell an action by `actionOf`. */
const ACTION_AUTHOR = "tool";

/** Undefined for a source that is conversation. */
export const actionOf = ({ action }: Pick<SourceRow, "action">): Action | undefined =>
  action === null ? undefined : JSON.parse(action);

export function describeAction(action: Action): string {
  if (action.kind === "command") {
    const { command, exit, failed, errors, commits = [] } = action;
    const status = exit ? [`exit ${exit}`] : failed ? ["failed"] : [];
    const made = commits.map(({ id, subject }) => `commit ${id} ${subject}`);
    return [`$ ${command}`, ...status, ...errors, ...made].join("\n");
  }
  const { op, path, moved_to, symbols } = action;
  const verb = { write: "wrote", modify: "edited", delete: "deleted" }[op];
  const what = moved_to === undefined ? `${verb} ${path}` : `moved ${path} to ${moved_to}`;
  return symbols.length > 0 ? `${what}: ${symbols.join(", ")}` : what;
}

/** The actions of one tool call, already redacted. */
export interface CallActions {
  /** Tells the call from the session's others, and is the same for a hook as for a later import. Only its hash is stored. */
  key: string;
  actions: Action[];
}

export function actionSources(session_id: string, { key, actions }: CallActions) {
  // A transcript may list a patch's files in another order, and below another root, so a file goes by its name.
  const names = actions.map((action) => (action.kind === "edit" ? basename(action.path) : ""));
  return actions.map((action, index) => {
    const namesakes = names.slice(0, index).filter((name) => name === names[index]).length;
    return {
      source_id: `action:${sha256([session_id, key, names[index], namesakes].join("\n")).slice(0, 24)}`,
      session_id,
      author: ACTION_AUTHOR,
      content: describeAction(action),
      action: JSON.stringify(action),
    };
  });
}
