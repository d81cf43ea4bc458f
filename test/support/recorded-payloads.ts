import { readFileSync } from "node:fs";

/** Returns a function that gives an adapter one payload of its fixtures folder, answering each event with `effects`. */
export function replayer(adapter) {
  return async (name, effects = [], changes = {}) => {
    const file = new URL(`../../src/hosts/${adapter.name}/fixtures/${name}.json`, import.meta.url);
    const events = [];
    const reply = await adapter.handle({ ...JSON.parse(readFileSync(file, "utf8")), ...changes }, async (event) => {
      events.push(event);
      return effects.filter(({ type }) => adapter.abilities[event.type].includes(type));
    });
    return { events, event: events[0], reply, specific: reply.hookSpecificOutput };
  };
}
