// Looking at the hooks from outside a session: the registry and the hosts, put together.
import { z } from "zod";
import type { LoadedConfig } from "../config/load.js";
import type { Paths } from "../config/paths.js";
import { BUILT_IN_HOOKS } from "../features/registry.js";
import { HOST_PROFILES } from "../hosts/registry.js";
import { describeHook, type HookDescription } from "../pipeline/describe.js";
import type { EffectName } from "../pipeline/effects.js";
import { HookEngine } from "../pipeline/engine.js";
import { disabledHookWarnings, lostProtection } from "../pipeline/select.js";
import type { Trace } from "../pipeline/trace.js";
import { UserHooks } from "../pipeline/user-hooks.js";
import type { Checkout } from "../scope/checkout.js";
import { CortexError, messageOf } from "../system/errors.js";
import { readUserFile } from "../system/files.js";
import { validate } from "../system/validate.js";
import type { Cortex } from "./cortex.js";

type Recorded = Pick<Trace, "event" | "scope_id" | "applied">;

const traceFileSchema = z.array(
  z.object({
    scope_id: z.string(),
    applied: z.array(z.string()),
    event: z.looseObject({
      type: z.string(),
      session: z.looseObject({ host: z.string(), id: z.string(), cwd: z.string() }),
    }),
  }),
);

export async function listHooks(
  paths: Paths,
  project: LoadedConfig & { checkout: Checkout },
): Promise<{ described: HookDescription[]; warnings: string[]; lost: string[] }> {
  const { hooks, problems } = await new UserHooks(paths, BUILT_IN_HOOKS).for(project.checkout.root);
  return {
    described: hooks.map((hook) => describeHook(hook, HOST_PROFILES, project)),
    warnings: [...problems, ...disabledHookWarnings(hooks, project)],
    lost: lostProtection(hooks, project),
  };
}

export function readTraceFile(file: string): Recorded[] {
  const text = readUserFile(file);
  if (text === undefined) throw new CortexError("not_found", `${file} does not exist`);
  try {
    return validate(traceFileSchema, JSON.parse(text)) as unknown as Recorded[];
  } catch (error) {
    throw new CortexError("config", `${file} is not the output of "cortex hooks trace --json": ${messageOf(error)}`);
  }
}

export async function replayTraces(
  cortex: Cortex,
  recorded: readonly Recorded[],
): Promise<(Trace & { before: EffectName[]; changed: boolean })[]> {
  const events = recorded.map(({ event, scope_id }) => {
    const host = HOST_PROFILES.find(({ name }) => name === event.session.host);
    if (!host) throw new CortexError("validation", `an event is from an unknown host, "${event.session.host}"`);
    return { event, caller: { host, explicitScope: scope_id } };
  });
  return (await new HookEngine(cortex, BUILT_IN_HOOKS).replay(events)).map((trace, index) => {
    const before = recorded[index]?.applied ?? [];
    return { ...trace, before, changed: trace.applied.toSorted().join() !== before.toSorted().join() };
  });
}
