import { resolve } from "node:path";
import { hookRig } from "./hooks.js";

/** `hookRig` with builders for tool calls, whose paths are relative to the repository. */
export async function toolRig(hooks, options?) {
  const rig = await hookRig(hooks, options);
  let calls = 0;
  const call = (name, action, args = {}) => ({ id: `call-${++calls}`, name, args, ...action });
  const path = (name) => resolve(rig.root, name);
  const change = (name, op, edits, rest = {}) =>
    call(op, { kind: "change", changes: [{ path: path(name), op, edits, ...rest }] });
  const before = (made, session?) => rig.send("PreToolUse", { call: made }, session);
  const after = (made, result = {}, session?) =>
    rig.send("PostToolUse", { call: made, output: "", failed: false, ...result }, session);
  return {
    ...rig,
    path,
    call,
    change,
    before,
    after,
    read: (name) => call("read", { kind: "read", path: path(name) }),
    shell: (command) => call("bash", { kind: "shell", command }),
    write: (name, text) => change(name, "write", [{ before: "", after: text }]),
    edit: (name, old, text) => change(name, "modify", [{ before: old, after: text }]),
    /** A whole call as a host makes it: `effect` stands for the tool, and does not run after a block. */
    async run(made, effect = () => {}, session?) {
      const first = await before(made, session);
      if (first.block) return first;
      effect();
      return after(made, {}, session);
    },
  };
}
