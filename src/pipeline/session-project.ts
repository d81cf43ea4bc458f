// A session has one project and one scope, fixed when it starts. Some hosts report the shell's folder with each event,
// which a single "cd" can take into another repository.
import { existsSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { type CapturePolicy, capturePolicy, KEEP_NOTHING } from "../config/capture.js";
import { findCheckout } from "../scope/checkout.js";
import type { Project, Projects, Workspace } from "../scope/project.js";
import type { ResolvedScope } from "../scope/resolve.js";
import { messageOf } from "../system/errors.js";
import { contains } from "../system/real-path.js";
import { landingsOf } from "./call-places.js";
import type { HookEvent, Session } from "./events.js";
import type { Slot } from "./hook.js";
import { type StateOwner, sessionKey } from "./state.js";

const MAX_SESSIONS = 1000;
const MAX_VISITED = 32;

/** Where a session began. */
export interface Start {
  directory: string;
  /** Set when the folder's remote or path gave the scope, which a command of the session could change. */
  scope?: ResolvedScope;
  /** For a session in a plain folder: the repositories in it that the session has worked in. */
  visited: string[];
}

export const START: Slot<Start | null> = { name: "start", initial: null };

export interface Place extends StateOwner {
  project: Workspace;
  visited: Project[];
  /** What the settings allow, even where `keeps` is less because there is no scope. */
  policy: CapturePolicy;
  start: Start;
  /** Why there is no scope. The settings and the guards still apply. */
  fault?: string;
}

export interface ScopeChoice {
  /** A scope in place of the folder's, or `null` for a conversation that belongs to none. */
  explicitScope?: string | null;
  /** For a conversation such as a group chat: the guards run, but nothing is recalled, captured or traced. */
  withoutMemory?: boolean;
  /** The settings of the host's own run, as `Projects.of` takes them. */
  runSettings?: string;
}

/** The folder whose settings and files count: the starting one, or another worktree of the same repository. */
function folderOf({ directory }: Start, cwd: string): string {
  if (cwd === directory) return cwd;
  return findCheckout(cwd).repository === findCheckout(directory).repository ? cwd : directory;
}

const isByFolder = ({ rule }: ResolvedScope): boolean => rule === "remote" || rule === "path";

/** Where a session goes on after a new start, or from where it can go on at all. */
function stillHolds({ directory }: Start, { cwd, subagent }: Session, event?: HookEvent): boolean {
  if (cwd !== directory && !existsSync(directory)) return false;
  return (
    event?.type !== "SessionStart" || Boolean(subagent) || (event.source !== "startup" && contains(directory, cwd))
  );
}

function withVisits(start: Start, { checkout }: Workspace, home: string, event?: HookEvent): Start {
  if (checkout.git || event?.type !== "PreToolUse") return start;
  const added = landingsOf(event.call, event.session, home)
    .map((landing) => landing.checkout.root)
    .filter((root) => contains(checkout.root, root) && !start.visited.includes(root));
  return added.length === 0 ? start : { ...start, visited: [...start.visited, ...added].slice(-MAX_VISITED) };
}

const narrowest = (a: CapturePolicy, b: CapturePolicy): CapturePolicy => ({
  prompts: a.prompts && b.prompts,
  replies: a.replies && b.replies,
  actions: a.actions && b.actions,
  work: a.work && b.work,
});

/** The place of one event. `earlier` is the `start` of the session's previous one. */
export function locate(
  projects: Projects,
  session: Session,
  { explicitScope, withoutMemory }: ScopeChoice,
  earlier?: Start | null,
  event?: HookEvent,
): Place {
  let start = earlier && stillHolds(earlier, session, event) ? earlier : { directory: session.cwd, visited: [] };
  const folder = folderOf(start, session.cwd);
  let project: Project | undefined;
  let fault: string | undefined;
  try {
    if (explicitScope !== null) project = projects.open(folder, explicitScope);
  } catch (error) {
    fault = `memory is off, because ${messageOf(error)}`;
  }
  if (project && isByFolder(project.scope)) {
    // A resumed session has a new MCP server, which resolves the scope afresh. The hooks must agree with it.
    const kept = event?.type === "SessionStart" && !session.subagent ? undefined : start.scope;
    if (!kept) start = { ...start, scope: project.scope };
    else if (kept.scope_id !== project.scope.scope_id) project = { ...project, scope: kept };
  }
  const workspace = project ?? projects.workspace(folder);
  if (explicitScope === undefined) start = withVisits(start, workspace, projects.paths.userHome, event);
  const visited = start.visited.map((root) => projects.ofFolder(root));
  const policy = [workspace, ...visited].map(capturePolicy).reduce(narrowest);
  const keeps = project && !withoutMemory ? policy : KEEP_NOTHING;
  return { project: workspace, scopeId: project?.scope.scope_id, keeps, policy, visited, start, fault };
}

/** Each session's `Start`. It is also stored as session state, from which `load` reads it after a restart. */
export class SessionStarts {
  private readonly starts = new LRUCache<string, Promise<{ start: Start | null }>>({ max: MAX_SESSIONS });

  constructor(private readonly load: (session: Session) => Promise<Start | null> = async () => null) {}

  /** Events that overlap get the same holder, in the order in which they came. */
  of(session: Session): Promise<{ start: Start | null }> {
    const main = { ...session, subagent: undefined };
    const holder = this.starts.get(sessionKey(main)) ?? this.load(main).then((start) => ({ start }));
    this.starts.set(sessionKey(main), holder);
    return holder;
  }
}
