import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { WireCall } from "../protocols/protocol.js";
import type { Branch, Call, ModelRequest, Step } from "../script.js";
import type { Exit, World } from "../world.js";

export interface TurnOptions {
  cwd: string;
  prompt: string;
  /** The model's replies, in order. After the last one it only says that it has nothing more to do. */
  script?: Step[];
  branches?: Branch[];
  /** The id of a session to go on with. */
  resume?: string;
  agent?: string;
  model?: string;
  /** More arguments and variables for the host. */
  args?: string[];
  env?: Record<string, string>;
  /** Returns a failed turn rather than throwing. */
  mayFail?: boolean;
}

export interface Turn extends Exit {
  sessionId: string;
  /** The main agent's requests, and those of every branch too. */
  requests: ModelRequest[];
  allRequests: ModelRequest[];
  /** The main agent's last request, which holds the whole conversation. */
  last: ModelRequest;
}

/** Drives one real host. Making a driver points the host at the world's model; `setup` adds Cortex. */
export abstract class Driver {
  /** As typed after `cortex setup`. */
  abstract readonly name: string;

  constructor(protected readonly world: World) {}

  protected abstract translate(call: Call, turn: TurnOptions, request: ModelRequest): WireCall[];
  protected abstract launch(turn: TurnOptions): Promise<Exit & { sessionId: string }>;

  /** Runs `cortex setup`, then does what it asks of the user. */
  async setup(...flags: string[]): Promise<Exit> {
    const exit = await this.world.cortex(["setup", this.name, ...flags]);
    if (exit.code !== 0) throw new Error(`cortex setup ${this.name} failed:\n${exit.stderr}`);
    return exit;
  }

  /** Gives the model its script, for a prompt that is typed into a terminal. */
  play(turn: TurnOptions): void {
    this.world.model.play(turn.script ?? [], turn.branches ?? [], (call, request) =>
      this.translate(call, turn, request),
    );
  }

  /** Sends one prompt and waits for the end of the turn. A world plays one turn at a time. */
  async run(turn: TurnOptions): Promise<Turn> {
    const { model } = this.world;
    this.play(turn);
    const exit = await this.launch(turn);
    if (model.errors.length > 0) throw model.errors[0];
    if (exit.code !== 0 && !turn.mayFail) {
      throw new Error(`${this.name} exited with ${exit.code}:\n${exit.stderr}\n${exit.stdout.slice(-2000)}`);
    }
    const requests = model.requests.filter(({ branch }) => branch === "main");
    return { ...exit, requests, allRequests: model.requests, last: requests.at(-1) as ModelRequest };
  }
}

/** A host's native binary in the node_modules of `folder`. */
export function hostBinary(path: string, folder = "e2e"): string {
  const binary = fileURLToPath(new URL(`../../../${folder}/node_modules/${path}`, import.meta.url));
  if (!existsSync(binary)) throw new Error(`${binary} is missing: run "npm ci --ignore-scripts" in ${folder}/`);
  return binary;
}

export const PLATFORM = `${process.platform}-${process.arch}`;

export const option = (flag: string, value?: string): string[] => (value === undefined ? [] : [flag, value]);
