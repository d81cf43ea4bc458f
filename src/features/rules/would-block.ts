// What a proposed rule would have blocked, so that a reviewer sees its reach before it binds anyone.
import { homedir } from "node:os";
import { isAbsolute, relative, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Ledger } from "../../memory/ledger.js";
import { listSources } from "../../memory/sources.js";
import type { Action } from "../../model/action.js";
import type { Candidate, WouldBlock } from "../../model/candidate.js";
import { handleOf } from "../../model/fields.js";
import { commandMatcher, type Step } from "../../shell/command-pattern.js";
import { oneLine } from "../../text/clip.js";
import { pathPatterns } from "../../text/path-pattern.js";
import { readCall } from "./call-reading.js";

const MAX_SOURCES = 10_000;
const MAX_EXAMPLES = 5;
const BETWEEN_PAUSES = 100;

type Test = (action: Action, steps: () => Step[]) => boolean;

/** Judges only what was recorded and reads no file: the project may be elsewhere, as it is for a team server. */
function testOf({ path, command = "" }: Candidate<"rule">): Test {
  if (path === undefined) {
    const matches = commandMatcher(command);
    return (action, steps) => action.kind === "command" && matches(steps());
  }
  const patterns = pathPatterns(path);
  const fits = (file: string): boolean =>
    patterns.some(({ from, drive = "", matches }) =>
      isAbsolute(file)
        ? from !== "root" && matches(relative(from === "home" ? homedir() : `${drive}/`, file).replaceAll(sep, "/"))
        : from !== "home" && matches(file),
    );
  return (action) => action.kind === "edit" && [action.path, action.moved_to ?? []].flat().some(fits);
}

const stepsOf = (action: Action): Step[] =>
  action.kind === "command"
    ? readCall({ kind: "shell", command: action.command, id: "", name: "", args: {} }, "/", "/", homedir()).steps
    : [];

/** The candidates, which are of one scope, with `would_block` on each rule that is pending. */
export async function withWouldBlock<C extends Candidate>(
  ledger: Ledger,
  candidates: readonly C[],
): Promise<(C & { would_block?: WouldBlock })[]> {
  const previews = new Map<C, { test: Test; found: WouldBlock }>();
  for (const candidate of candidates) {
    if (candidate.kind !== "rule" || candidate.status !== "pending") continue;
    previews.set(candidate, {
      test: testOf(candidate as Candidate<"rule">),
      found: { checked: 0, count: 0, examples: [] },
    });
  }
  const [first] = previews.keys();
  const sources = first ? await listSources(ledger, first.scope_id, { limit: MAX_SOURCES, actions: true }) : [];
  for (const [index, { id, action, session_id, occurred_at, content }] of sources.entries()) {
    if (index % BETWEEN_PAUSES === 0) await nextTurn();
    if (!action) continue;
    let steps: Step[] | undefined;
    const parsedOnce = (): Step[] => (steps ??= stepsOf(action));
    for (const { test, found } of previews.values()) {
      found.checked++;
      if (!test(action, parsedOnce) || ++found.count > MAX_EXAMPLES) continue;
      const text = action.kind === "command" ? `$ ${action.command}` : content;
      found.examples.push({ id, session_id, occurred_at, content: oneLine(text, 300) });
    }
  }
  return candidates.map((candidate) => {
    const would_block = previews.get(candidate)?.found;
    return would_block ? { ...candidate, would_block } : candidate;
  });
}

/** Lines to put under a candidate; empty for one without a preview. */
export function describeWouldBlock({ would_block: found }: { would_block?: WouldBlock }): string {
  if (!found) return "";
  if (found.checked === 0) return "\n  No actions are recorded yet to try it on.";
  const examples = found.examples.map(
    ({ id, occurred_at, content }) =>
      `\n    ${handleOf("source", id)} ${occurred_at.slice(0, 10)} ${oneLine(content, 120)}`,
  );
  return `\n  Would have blocked ${found.count} of ${found.checked} recorded actions${found.count > 0 ? ":" : "."}${examples.join("")}`;
}
