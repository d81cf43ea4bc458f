import type { Environment } from "../config/paths.js";
import { messageOf } from "../diagnostics/errors.js";
import type { Project, Projects } from "../scope/project.js";
import type { Effect } from "./effects.js";
import type { HookEvent } from "./events.js";
import type { Hook, HookContext, SessionState } from "./hook.js";
import { runPipeline } from "./pipeline.js";
import { disabledHookWarnings, type HostProfile, selectHooks } from "./select.js";
import { SessionStates } from "./state.js";

export interface EngineParts extends Pick<HookContext, "ledger" | "recall" | "paths" | "env" | "log"> {
  projects: Projects;
}

/** What a plugin says about itself, beside the event. */
export interface Caller {
  host: HostProfile;
  explicitScope?: string;
  env?: Environment;
}

/** Gives each event its project, its session's state and the hooks that apply, and runs them. */
export class HookEngine {
  private readonly states: SessionStates;

  constructor(
    private readonly parts: EngineParts,
    private readonly hooks: readonly Hook[],
  ) {
    this.states = new SessionStates(parts.ledger.store, parts.log);
  }

  async run(event: HookEvent, caller: Caller): Promise<Effect[]> {
    const { projects, ...parts } = this.parts;
    const { session } = event;
    const { project, hooks } = this.prepare(event, caller);
    const scopeId = project.scope.scope_id;
    const abilities = caller.host.abilities[event.type] ?? [];

    const run = async (state: SessionState, mainState: SessionState): Promise<Effect[]> => {
      const { effects } = await runPipeline(hooks, event, {
        ...parts,
        env: caller.env ?? parts.env,
        project,
        config: project.config,
        root: project.checkout.root,
        scopeId,
        state,
        mainState,
        can: (effect) => abilities.includes(effect),
        replaying: false,
      });
      return effects;
    };
    return this.states.use({ ...session, subagent: undefined }, scopeId, (main) =>
      session.subagent ? this.states.use(session, scopeId, (own) => run(own, main)) : run(main, main),
    );
  }

  /** Bounds what past sessions have left behind. */
  trim(): Promise<void> {
    return this.states.trim();
  }

  flush(): Promise<void> {
    return this.states.flush();
  }

  private prepare({ session, type }: HookEvent, { host, explicitScope }: Caller): { project: Project; hooks: Hook[] } {
    const { projects, log } = this.parts;
    const problems: string[] = [];
    let hooks = this.hooks;
    let project: Project;
    try {
      project = projects.open(session.cwd, explicitScope);
    } catch (error) {
      // A bad scope must not send text to some other scope, and must not take the guards away either.
      if (type === "Message") log.failure("scope", error);
      problems.push(`memory is off, because ${messageOf(error)}`);
      project = projects.open(session.cwd, "cortex:unresolved");
      hooks = hooks.filter((hook) => hook.tier !== "memory" || hook.required);
    }
    if (type !== "SessionStart" && type !== "Message") return { project, hooks: selectHooks(hooks, project, host) };
    problems.push(...project.warnings, ...disabledHookWarnings(this.hooks, project));
    return { project, hooks: selectHooks(problems.length > 0 ? [reporter(problems), ...hooks] : hooks, project, host) };
  }
}

function reporter(problems: readonly string[]): Hook {
  const notices = problems.map(
    (problem) => ({ type: "notify", level: "warning", message: `Cortex: ${problem}`, once: problem }) as const,
  );
  const on = { SessionStart: () => notices, Message: () => notices };
  return { name: "settings", tier: "core", summary: "Tells the user of faults in the settings.", required: true, on };
}
