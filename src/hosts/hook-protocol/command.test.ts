import { expect, test } from "vitest";
import { hookCommand } from "./command.js";

test.each([
  ["C:\\Users\\Zoë Q", 'cmd.exe /d /c call "C:\\Users\\Zoë Q\\scripts\\cortex.cmd" session-stop end'],
  ["C:\\Users\\R&D's $5", "& 'C:\\Users\\R&D''s $5\\scripts\\cortex.cmd' session-stop end"],
])("on Windows the folder %s stays text, and setup finds the command again", (home, expected) => {
  const { command, item } = hookCommand({ platform: "win32" }, `${home}\\scripts`, "session-stop", 2, "end");
  expect(command).toBe(expected);
  expect(JSON.stringify({ command })).toContain(item);
});
