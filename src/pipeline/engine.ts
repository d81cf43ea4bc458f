import type { CapturePolicy } from "../config/capture.js";
import { CAPTURED, noteWithheld } from "../config/withheld.js";
import type { Workspace } from "../scope/project.js";
import type { Environment } from "../system/environment.js";
import { contains } from "../system/real-path.js";
import { runProgram } from "../system/run-program.js";
import { redactingWith } from "../text/redact.js";
import type { MaskedValues } from "../text/secrets/masked-values.js";
import { DeferredWork } from "./deferred.js";
import { type Effect, notice } from "./effects.js";
import type { HookEvent, Session } from "./events.js";
import type { Hook, HookContext, SessionState } from "./hook.js";
import type { HostProfile } from "./host-profile.js";
import { type RunContext, runPipeline } from "./run.js";
import { disabledHookWarnings, selectHooks } from "./select.js";
import { maskedAfter } from "./session/masked.js";
import { locate, type Place, type ScopeChoice, SessionStarts, START } from "./session-project.js";
import { MemoryState, SessionStates, type StateOwner, sessionKey } from "./state.js";
import { StorageAlarm } from "./storage-alarm.js";
import { type Run, type Trace, TraceRecorder, toTrace } from "./trace.js";
import { UserHooks } from "./user-hooks.js";

export type EngineParts = Pick<HookContext, "ledger" | "recall" | "paths" | "env" | "log" | "hosts" | "projects">;

/** What a plugin says about itself, beside the event. */
export interface Caller extends ScopeChoice {
  host: HostProfile;
  /** The host gets one answer for this event and the next, which may be blocked. So text waits for that one. */
  holdText?: boolean;
  env?: Environment;
  /** When the event happened, if that was not just now. */
  time?: string;
}

type LendState = (session: Session, owner: StateOwner, work: (state: SessionState) => Promise<Run>) => Promise<Run>;

const notRun: typeof runProgram = async () => ({ failure: "was not run", stdout: "", stderr: "" });

/** Gives each event its project, its session's state and the hooks that apply, and runs them. */
export class HookEngine {
  private readonly states: SessionStates;
  private readonly starts: SessionStarts;
  private readonly traces: TraceRecorder;
  private readonly hooks: UserHooks;
  private readonly deferred: DeferredWork;
  private readonly parts: EngineParts;
  readonly alarm = new StorageAlarm();
  private readonly selections = new WeakMap<
    Workspace,
    { known: readonly Hook[]; byHost: WeakMap<HostProfile, Hook[]> }
  >();

  constructor(
    given: EngineParts,
    private readonly builtIn: readonly Hook[],
  ) {
    const parts = { ...given, log: this.alarm.listeningTo(given.log) };
    this.parts = parts;
    this.states = new SessionStates(parts.ledger, parts.log);
    this.starts = new SessionStarts((session) => this.states.peek(session, START));
    this.traces = new TraceRecorder(parts.ledger, parts.log);
    this.deferred = new DeferredWork(parts.log);
    this.hooks = new UserHooks(parts.paths, builtIn);
  }

  async run(event: HookEvent, caller: Caller): Promise<Effect[]> {
    const place = await this.locate(this.starts, event.session, caller, event);
    const run = await this.dispatch(event, caller, place, (...args) => this.states.use(...args), false);
    this.traces.record(run);
    const canWarn = caller.host.abilities[event.type]?.includes("notify") && !event.session.subagent;
    return canWarn ? [...run.effects, ...this.alarm.noticeFor(event.session.id)] : run.effects;
  }

  /**
   * For a process that answers in the runtime's place: runs the built-in hooks in the session's project, on empty
   * session state. Users' hooks are not loaded, since one of them may be what hangs the runtime.
   */
  async check(event: HookEvent, caller: Caller): Promise<Run> {
    const place = await this.locate(this.starts, event.session, caller, event);
    const hooks = this.selected(this.builtIn, place.project, caller.host);
    return this.dispatch(event, caller, place, (_session, _owner, work) => work(new MemoryState()), false, hooks);
  }

  /** Runs recorded events through today's settings, from empty session state, and stores nothing. */
  async replay(events: readonly { event: HookEvent; caller: Caller }[]): Promise<Trace[]> {
    const states = new Map<string, MemoryState>();
    const lend: LendState = (session, _owner, work) => {
      const state = states.get(sessionKey(session)) ?? new MemoryState();
      states.set(sessionKey(session), state);
      return work(state);
    };
    const traces: Trace[] = [];
    const starts = new SessionStarts();
    for (const { event, caller } of events) {
      const place = await this.locate(starts, event.session, caller, event);
      traces.push(toTrace(await this.dispatch(event, caller, place, lend, true)));
    }
    return traces;
  }

  /** Lends a conversation's state to work that goes on between its events, such as a queue of tasks. */
  async useMainState<T>(session: Session, choice: ScopeChoice, work: (mainState: SessionState) => T): Promise<T> {
    const place = await this.locate(this.starts, session, choice);
    return this.states.use({ ...session, subagent: undefined }, place, async (state) => work(state));
  }

  /** Bounds what past sessions have left behind. */
  trim(): Promise<void> {
    return this.states.trim();
  }

  async flush(): Promise<void> {
    await this.deferred.flush();
    await this.states.flush();
    await this.traces.flush();
  }

  private async dispatch(
    event: HookEvent,
    caller: Caller,
    place: Place,
    lend: LendState,
    replaying: boolean,
    only?: readonly Hook[],
  ): Promise<Run> {
    const { ledger, recall, paths, env, log } = this.parts;
    const { session } = event;
    const time = caller.time ?? new Date().toISOString();
    const { project, scopeId, keeps, fault, start, visited } = place;
    if (fault && event.type === "Message") log.failure("scope", fault);
    if (!replaying) this.noteUncaptured(session, place.policy);
    const { config } = project;
    const remembers = scopeId !== undefined && !caller.withoutMemory;
    const hooks = (only ?? (await this.hooksFor(event, project, caller.host, fault))).filter(
      (hook) => (remembers || !hook.usesMemory) && !(replaying && (hook.liveOnly || hook.stage === "record")),
    );
    const abilities = caller.host.abilities[event.type] ?? [];

    const run = async (state: SessionState, mainState: SessionState): Promise<Run> => {
      if (caller.host.traits.scopeFrom === "folder" && mainState.get(START) !== start) mainState.set(START, start);
      const masked = this.masked(event, mainState);
      const context: RunContext = {
        time,
        ledger,
        recall,
        paths,
        log: replaying ? { ...log, info: () => undefined } : log,
        runProgram: replaying ? notRun : runProgram,
        deferred: this.deferred.of(session.id),
        env: caller.env ?? env,
        project,
        projects: this.parts.projects.of(caller.runSettings),
        visited,
        config,
        root: project.checkout.root,
        directory: contains(project.checkout.root, start.directory) ? start.directory : project.checkout.root,
        scopeId,
        keeps,
        state,
        mainState,
        host: caller.host,
        hosts: this.parts.hosts,
        can: (effect) => abilities.includes(effect) && !(caller.holdText && effect === "inject"),
        replaying,
      };
      const outcome = await redactingWith(masked, () => runPipeline(hooks, event, context));
      return { ...outcome, masked, time, scopeId, keeps, config, event };
    };
    return lend({ ...session, subagent: undefined }, { scopeId, keeps }, (main) =>
      session.subagent ? lend(session, { scopeId, keeps }, (own) => run(own, main)) : run(main, main),
    );
  }

  private async locate(
    starts: SessionStarts,
    session: Session,
    choice: ScopeChoice & Partial<Pick<Caller, "host">>,
    event?: HookEvent,
  ): Promise<Place> {
    const projects = this.parts.projects.of(choice.runSettings);
    // Such a host names the agent's workspace and scope with each event.
    if (choice.host?.traits.scopeFrom === "agent") return locate(projects, session, choice);
    const holder = await starts.of(session);
    const place = locate(projects, session, choice, holder.start, event);
    holder.start = place.start;
    return place;
  }

  /** A key that cannot be written must not keep the guards from running. */
  private masked(event: HookEvent, mainState: SessionState): MaskedValues | undefined {
    try {
      return maskedAfter(event, mainState, this.parts.paths);
    } catch (error) {
      this.parts.log.failure("redaction", error);
      return undefined;
    }
  }

  private noteUncaptured({ id }: Session, policy: CapturePolicy): void {
    try {
      for (const kind of CAPTURED) if (!policy[kind]) noteWithheld(this.parts.paths, id, kind);
    } catch (error) {
      this.parts.log.failure("capture", error);
    }
  }

  private async hooksFor(
    { type }: HookEvent,
    project: Workspace,
    host: HostProfile,
    fault?: string,
  ): Promise<readonly Hook[]> {
    const known = await this.hooks.for(project.checkout.root);
    const hooks = this.selected(known.hooks, project, host);
    if (type !== "SessionStart" && type !== "Message") return hooks;
    const problems = [fault ?? [], project.warnings, known.problems, disabledHookWarnings(known.hooks, project)].flat();
    return problems.length > 0 ? [reporter(problems), ...hooks] : hooks;
  }

  /** A project and a list of hooks each stay the same object until one of their files changes. */
  private selected(known: readonly Hook[], project: Workspace, host: HostProfile): readonly Hook[] {
    let selection = this.selections.get(project);
    if (selection?.known !== known) selection = { known, byHost: new WeakMap() };
    this.selections.set(project, selection);
    const hooks = selection.byHost.get(host) ?? selectHooks(known, project, host);
    selection.byHost.set(host, hooks);
    return hooks;
  }
}

function reporter(problems: readonly string[]): Hook {
  const notices = problems.map((problem) => notice(problem, "warning", problem));
  const on = { SessionStart: () => notices, Message: () => notices };
  return { name: "settings", tier: "core", summary: "Tells the user of faults in the settings.", required: true, on };
}
