// Which repositories a tool call reaches into.

import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Checkout, findCheckout } from "../scope/checkout.js";
import type { SimpleCommand } from "../shell/parse.js";
import { attempt } from "../system/errors.js";
import { withDrive } from "../system/real-path.js";
import { commandsOf } from "./call-files.js";
import type { Session, ToolCall } from "./events.js";

export interface Landing {
  checkout: Checkout;
  /** Of a shell call, the commands that run there or name a path there. */
  commands: Set<SimpleCommand>;
}

/** An absolute path, with the command that names it or runs there. */
interface Reached {
  path: string;
  command?: SimpleCommand;
}

const isFolder = (path: string): boolean =>
  attempt(() => statSync(path, { throwIfNoEntry: false })?.isDirectory()) ?? false;

/** The nearest folder that exists: a call may name a file, a glob, or something that it is about to make. */
function folderOf(path: string): string {
  let folder = path;
  while (!isFolder(folder) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}

/** Longer than any path that the system takes. */
const MAX_PATH_CHARS = 4096;

/** Where each command runs, and whatever among its words could be a path. */
export function pathsNamedIn(commands: readonly SimpleCommand[], cwd: string, home: string): Reached[] {
  return commands.flatMap((command) => {
    // A "cd" only leads somewhere: the commands after it say where the work is.
    if (command.program === "cd") return [];
    const files = command.redirections.flatMap(({ operator, target }) => (operator.startsWith("<<") ? [] : target));
    const named = [...command.argv.slice(1), ...files]
      .filter(({ text }) => text.length < MAX_PATH_CHARS && !text.includes("\n"))
      .map(({ text }) => text.replace(/^[\w-]+=/, "").replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => home));
    return [".", ...named].map((name) => ({ path: resolve(command.cwd ?? cwd, withDrive(name)), command }));
  });
}

/** The git working trees that hold these paths. */
export function landingsAmong(reached: readonly Reached[]): Landing[] {
  const byFolder = new Map<string, Checkout | undefined>();
  const byRoot = new Map<string, Landing>();
  for (const { path, command } of reached) {
    const folder = folderOf(path);
    const checkout = byFolder.has(folder) ? byFolder.get(folder) : attempt(() => findCheckout(folder));
    byFolder.set(folder, checkout);
    if (!checkout?.git) continue;
    const landing = byRoot.get(checkout.root) ?? { checkout, commands: new Set() };
    byRoot.set(checkout.root, landing);
    if (command) landing.commands.add(command);
  }
  return [...byRoot.values()];
}

/** Each working tree in which the call reads, changes or runs something. */
export function landingsOf(call: ToolCall, session: Session, home: string): Landing[] {
  if (call.kind === "change") return landingsAmong(call.changes);
  if (call.kind === "read" || call.kind === "search") {
    return landingsAmong([{ path: resolve(session.cwd, call.path ?? ".") }]);
  }
  return landingsAmong(pathsNamedIn(commandsOf(call, session), session.cwd, home));
}
