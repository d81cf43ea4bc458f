import type { Project, Projects } from "../scope/project.js";
import type { Environment } from "../system/environment.js";
import { messageOf } from "../system/errors.js";
import type { Effect } from "./effects.js";
import type { HookEvent, Session } from "./events.js";
import type { Hook, HookContext, SessionState } from "./hook.js";
import type { HostProfile } from "./host-profile.js";
import { runPipeline } from "./run.js";
import { disabledHookWarnings, selectHooks } from "./select.js";
import { MemoryState, SessionStates, sessionKey } from "./state.js";
import { type Run, type Trace, TraceRecorder, toTrace } from "./trace.js";
import { UserHooks } from "./user-hooks.js";

export interface EngineParts extends Pick<HookContext, "ledger" | "recall" | "paths" | "env" | "log" | "hosts"> {
  projects: Projects;
}

/** What a plugin says about itself, beside the event. */
export interface Caller {
  host: HostProfile;
  explicitScope?: string;
  /** For a conversation such as a group chat: the guards run, but nothing is recalled, captured or traced. */
  withoutMemory?: boolean;
  env?: Environment;
}

type LendState = (session: Session, scopeId: string, work: (state: SessionState) => Promise<Run>) => Promise<Run>;

/** Gives each event its project, its session's state and the hooks that apply, and runs them. */
export class HookEngine {
  private readonly states: SessionStates;
  private readonly traces: TraceRecorder;
  private readonly hooks: UserHooks;
  private readonly selections = new WeakMap<
    Project,
    { known: readonly Hook[]; byHost: WeakMap<HostProfile, Hook[]> }
  >();

  constructor(
    private readonly parts: EngineParts,
    builtIn: readonly Hook[],
  ) {
    this.states = new SessionStates(parts.ledger.store, parts.log);
    this.traces = new TraceRecorder(parts.ledger.store, parts.log);
    this.hooks = new UserHooks(parts.paths, builtIn);
  }

  async run(event: HookEvent, caller: Caller): Promise<Effect[]> {
    const run = await this.dispatch(event, caller, (...args) => this.states.use(...args), false);
    if (!caller.withoutMemory) this.traces.record(run);
    return run.effects;
  }

  /** Runs recorded events through today's settings, from empty session state, and stores nothing. */
  async replay(events: readonly { event: HookEvent; caller: Caller }[]): Promise<Trace[]> {
    const states = new Map<string, MemoryState>();
    const lend: LendState = (session, _scopeId, work) => {
      const state = states.get(sessionKey(session)) ?? new MemoryState();
      states.set(sessionKey(session), state);
      return work(state);
    };
    const traces: Trace[] = [];
    for (const { event, caller } of events) traces.push(toTrace(await this.dispatch(event, caller, lend, true)));
    return traces;
  }

  /** Lends a conversation's state to work that goes on between its events, such as a queue of tasks. */
  useMainState<T>(session: Session, { scope }: Project, work: (mainState: SessionState) => T): Promise<T> {
    return this.states.use({ ...session, subagent: undefined }, scope.scope_id, async (state) => work(state));
  }

  /** Bounds what past sessions have left behind. */
  trim(): Promise<void> {
    return this.states.trim();
  }

  async flush(): Promise<void> {
    await this.states.flush();
    await this.traces.flush();
  }

  private async dispatch(event: HookEvent, caller: Caller, lend: LendState, replaying: boolean): Promise<Run> {
    const { ledger, recall, paths, env, log } = this.parts;
    const { session } = event;
    const time = new Date().toISOString();
    const { project, hooks } = await this.prepare(event, caller);
    const { config } = project;
    const scopeId = project.scope.scope_id;
    const abilities = caller.host.abilities[event.type] ?? [];

    const run = async (state: SessionState, mainState: SessionState): Promise<Run> => {
      const outcome = await runPipeline(hooks, event, {
        ledger,
        recall,
        paths,
        log,
        env: caller.env ?? env,
        project,
        config,
        root: project.checkout.root,
        scopeId,
        state,
        mainState,
        host: caller.host,
        hosts: this.parts.hosts,
        can: (effect) => abilities.includes(effect),
        replaying,
      });
      return { ...outcome, time, scopeId, config, event };
    };
    return lend({ ...session, subagent: undefined }, scopeId, (main) =>
      session.subagent ? lend(session, scopeId, (own) => run(own, main)) : run(main, main),
    );
  }

  private async prepare(
    { session, type }: HookEvent,
    { host, explicitScope, withoutMemory }: Caller,
  ): Promise<{ project: Project; hooks: Hook[] }> {
    const { projects, log } = this.parts;
    let project: Project;
    let noMemory: string | undefined;
    try {
      project = projects.open(session.cwd, explicitScope);
    } catch (error) {
      // A bad scope must not send text to some other scope, and must not take the guards away either.
      if (type === "Message") log.failure("scope", error);
      noMemory = `memory is off, because ${messageOf(error)}`;
      project = projects.open(session.cwd, "cortex:unresolved");
    }
    const known = await this.hooks.for(project.checkout.root);
    const remembers = !noMemory && !withoutMemory;
    const hooks = this.selected(known.hooks, project, host).filter(
      (hook) => remembers || hook.tier !== "memory" || hook.required || hook.guard,
    );
    if (type === "SessionStart" || type === "Message") {
      const problems = [
        noMemory ?? [],
        project.warnings,
        known.problems,
        disabledHookWarnings(known.hooks, project),
      ].flat();
      if (problems.length > 0) hooks.unshift(reporter(problems));
    }
    return { project, hooks };
  }

  /** A project and a list of hooks each stay the same object until one of their files changes. */
  private selected(known: readonly Hook[], project: Project, host: HostProfile): readonly Hook[] {
    let selection = this.selections.get(project);
    if (selection?.known !== known) selection = { known, byHost: new WeakMap() };
    this.selections.set(project, selection);
    const hooks = selection.byHost.get(host) ?? selectHooks(known, project, host);
    selection.byHost.set(host, hooks);
    return hooks;
  }
}

function reporter(problems: readonly string[]): Hook {
  const notices = problems.map(
    (problem) => ({ type: "notify", level: "warning", message: `Cortex: ${problem}`, once: problem }) as const,
  );
  const on = { SessionStart: () => notices, Message: () => notices };
  return { name: "settings", tier: "core", summary: "Tells the user of faults in the settings.", required: true, on };
}
