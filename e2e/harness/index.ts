// Real hosts, offline, against a scripted model. harness.test.ts shows it in use.
import { onTestFinished } from "vitest";
import { ClaudeCode } from "./drivers/claude-code.js";
import { Codex } from "./drivers/codex.js";
import { Copilot } from "./drivers/copilot.js";
import type { Driver } from "./drivers/driver.js";
import { Gemini, Qwen } from "./drivers/gemini.js";
import { OpenCode, OpenCodeServer } from "./drivers/opencode.js";
import { OpenCode2 } from "./drivers/opencode-2.js";
import { Pi } from "./drivers/pi.js";
import { World, type WorldOptions } from "./world.js";

export type { Turn, TurnOptions } from "./drivers/driver.js";
export * from "./script.js";

export { ClaudeCode, Codex, Copilot, type Driver, Gemini, OpenCode, OpenCode2, OpenCodeServer, Pi, Qwen, World };

/** A world that ends with the current test. */
export async function createWorld(options?: WorldOptions): Promise<World> {
  const world = await World.create(options);
  onTestFinished(() => world.close());
  return world;
}

export interface HostCase {
  label: string;
  drive(world: World): Driver;
  /** The scenarios of hosts.test.ts that cannot be played on it, each with the reason. */
  skips?: Record<string, string>;
  /** The token count at which to make it compact, for a host that gives up on one far past its window. */
  fullAt?: number;
}

/** For `describe.each(HOSTS)("$label", ({ drive }) => …)`. */
export const HOSTS: HostCase[] = [
  { label: "claude-code", drive: (world) => new ClaudeCode(world) },
  { label: "codex", drive: (world) => new Codex(world) },
  { label: "opencode", drive: (world) => new OpenCode(world) },
];

/** The three hosts, and the other ways in which two of them run. */
export const HOST_MODES: HostCase[] = [
  ...HOSTS,
  { label: "codex in code mode", drive: (world) => new Codex(world, "code") },
  { label: "opencode serve", drive: (world) => new OpenCodeServer(world) },
  { label: "opencode 2", drive: (world) => new OpenCode2(world) },
];

/** Every host whose scope follows from its folder. */
export const CODING_HOSTS: HostCase[] = [
  ...HOSTS,
  { label: "gemini", drive: (world) => new Gemini(world) },
  { label: "qwen", drive: (world) => new Qwen(world), fullAt: 170_000 },
  { label: "copilot", drive: (world) => new Copilot(world) },
  { label: "pi", drive: (world) => new Pi(world), skips: { todos: "it has no todo list" } },
];
