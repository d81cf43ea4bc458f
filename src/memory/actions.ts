// Actions as sources. Their `content` is a readable form of the action, for search and for display.
import type { Action } from "../model/action.js";
import { sha256 } from "../scope/id.js";
import type { SourceRow } from "../store/sources.js";

/** The `author` of every action. Anyone may use that name for a source, so tell an action by `actionOf`. */
export const ACTION_AUTHOR = "tool";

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

/**
 * The actions of one tool call, already redacted, as the columns of sources. The ids follow from the host's id of the
 * call, so a hook and a later import of the same session store each action once.
 */
export function actionSources(session_id: string, callId: string, actions: readonly Action[]) {
  return actions.map((action, index) => ({
    source_id: `action:${sha256(`${session_id}\n${callId}\n${index}`).slice(0, 24)}`,
    session_id,
    author: ACTION_AUTHOR,
    content: describeAction(action),
    action: JSON.stringify(action),
  }));
}
