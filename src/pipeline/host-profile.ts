// A host as data. Hooks ask the profile and never the name, so a new host gets exactly the hooks that suit its answers.
import type { HostFiles, Place } from "../config/host-folders.js";
import type { EffectName } from "./effects.js";
import type { EventName } from "./events.js";

/** The events that a host sends, each with the effects that it can apply there. */
export type HostAbilities = Partial<Record<EventName, readonly EffectName[]>>;

/** How Cortex's agents are called on a host. */
export interface Delegation {
  /** What the host puts before the names of Cortex's agents. */
  agentPrefix: string;
  /** The host's own sub-agents that cannot write, as its adapter names them. */
  readers: readonly string[];
  /** The task tool's argument that names the agent. */
  agentArgument: string;
  /** The one that names a sub-agent to go on with, or `false` where the host tells the model how to do that. */
  resumeArgument: string | false;
  /** Cortex adds `category` and `load_skills` to the task tool, and offers `background_task` and `cortex_skill`. */
  extendedTaskTool: boolean;
  /** A task call returns the sub-agent's reply, and does not just start it. */
  returnsReply: boolean;
}

/** How a host behaves. None has a default: a wrong guess would switch a hook on or off unnoticed. */
export interface HostTraits {
  /** It is an assistant in a chat app: nobody waits at its terminal, and it keeps no todo list. */
  chat: boolean;
  /** Whether the scope follows from the working folder, or from which of the host's agents is speaking. */
  scopeFrom: "folder" | "agent";
  /** Which of Cortex's tools the model has: `memory` is without handoffs and the gateway. */
  cortexTools: "all" | "memory";
  /** Injected text stays in the history. If not, the model sees it for one turn only. */
  keepsInjectedText: boolean;
  /** The plugin stores sessions, prompts and sub-agents' results itself, through the REST routes. */
  pluginStoresPrompts: boolean;
  /** A file that a prompt names with `@` is put into the model's context. */
  attachesMentions: boolean;
  /** Without a read tool the model reads through the shell. */
  readTool: boolean;
  fetchTool: boolean;
  /** The tools that track tasks one by one, as the model should be told of them. */
  taskTools: string | false;
  /** Cortex can put its own edit tool in the place of the host's. */
  editToolReplaceable: boolean;
  /** Every failed command is reported as such. If not, a result without an exit code proves nothing. */
  reportsFailedCommands: boolean;
  /** `PostToolUse` also follows a call that the host's tool refused, such as a patch that does not apply. */
  reportsRefusedCalls: boolean;
  /** Whether events carry the images of a result, and the tokens in use. */
  reportsImages: boolean;
  reportsTokens: boolean;
  /** `replaceOutput` also works on a call that failed. */
  replacesFailedOutput: boolean;
  /** The user's permission rules judge a command as before when `export …;` is put in front of it. */
  commandPrefixSafe: boolean;
  /** The model can type into a program that is already running, and no event tells of it. */
  hidesTypedInput?: boolean;
  /** The only provider that the host reaches, such as `anthropic`, where its models' names leave that out. */
  soleProvider: string | false;
  /** A resumed session goes on with the model that last answered, even if that was a fallback. */
  resumesOnLastModel: boolean;
  /** `false` where setup does not install Cortex's agents. */
  delegation: Delegation | false;
}

/** Jobs that a host may do itself. The hook for such a job then stands down. */
export interface NativeFeatures {
  /** Expands `/name` to a skill or a command file. */
  slashCommands: boolean;
  /** Loads the AGENTS.md of a folder that the agent reads in: always, never, or where the function says. */
  folderInstructions: boolean | ((folder: string, root: string) => boolean);
  /** Loads the rule files in its own `folders`. A list names the other hosts' folders in a project that it loads too. */
  rules: boolean | readonly string[];
  /** Runs the hooks in the `hookFiles` of the host that has those: all of them, or only a project's. */
  settingsHooks: boolean | "project";
  imageScaling: boolean;
  /** Shows the model the diff of a write. */
  writeDiffs: boolean;
  /** Ends a chain of redirects, and says so. */
  redirectLimit: boolean;
  /** Applies the effort, and the temperature and top_p, of an agent's definition. */
  agentEffort: boolean;
  agentSampling: boolean;
  /** Tells the parent that a background task has ended. */
  taskNotices: boolean;
}

/** What else the user has installed in a host. These only read, and take an unreadable file for an empty one. */
export interface Installed {
  /** Whether something else already shows desktop notifications. */
  notifier?(place: Place): boolean;
  /** Plugins that do Cortex's job a second time, each with the file that loads it. The Go Cortex's is `cortex`. */
  rivals?(place: Place): { name: string; file: string }[];
}

/** What a hook's `limits` may quote from a profile. */
type CaveatTopic =
  | "commands"
  | "continuations"
  | "delegation"
  | "fallback"
  | "fetch"
  | "folderInstructions"
  | "idleParent"
  | "longOutput"
  | "malformedCalls"
  | "params"
  | "sessionEnd"
  | "settingsHooks";

export interface HostProfile extends HostFiles {
  abilities: HostAbilities;
  traits: HostTraits;
  native: NativeFeatures;
  installed: Installed;
  /** What works only in part, in words for `cortex hooks list` and the docs. No behaviour depends on these. */
  caveats: Partial<Record<CaveatTopic, string>>;
}

export const canApply = ({ abilities }: HostProfile, event: EventName, effect: EffectName): boolean =>
  abilities[event]?.includes(effect) ?? false;

/** For the `standsDown` of every hook about Cortex's agents. */
export const withoutAgents = ({ traits }: HostProfile): string | false =>
  !traits.delegation && "Cortex's agents and their delegation are not installed there";

/** For the `standsDown` of every hook about handoffs or the gateway. */
export const withMemoryToolsOnly = ({ traits }: HostProfile): string | false =>
  traits.cortexTools === "memory" && "the plugin offers only the memory tools";

/** Whether only this machine's user talks to the host, so that it may read their own scope. Others may write to a chat. */
export const isUsersOwn = ({ traits }: HostProfile): boolean => !traits.chat;
