import { expect, it } from "vitest";
import { COMMANDS, commandTemplate, parseCommand } from "./commands.js";

it.each([
  ["/ralph-loop fix it\nnow", { name: "ralph-loop", args: "fix it\nnow" }],
  ["  /Cortex:Cancel-Ralph", { name: "cancel-ralph", args: "" }],
  ["$stop-continuation", { name: "stop-continuation", args: "" }],
  ["/git:commit -a", { name: "git:commit", args: "-a" }],
  ["/cortex-recall the queue", { name: "recall", args: "the queue", memory: "recall", prefixed: true }],
  ["/cortex-deploy now", { name: "cortex-deploy", args: "now" }],
  ["$HOME is wrong", undefined],
  ["/usr/bin/env fails", undefined],
  ["run /stop-continuation", undefined],
])("reads %j", (text, command) => expect(parseCommand(text)).toEqual(command));

it("finds each command in what a host expands it to", () => {
  for (const { name } of COMMANDS) {
    expect(parseCommand(commandTemplate(name).replace("$ARGUMENTS", "x"))).toMatchObject({ name, args: "x" });
  }
});
