// What stands in for the hook scripts on Windows: a batch file that finds Node, and a module that finds Cortex.
import { readFileSync } from "node:fs";
import { join, win32 } from "node:path";
import { PACKAGE_ROOT } from "../../config/package.js";
import { contains } from "../../system/real-path.js";
import type { SetupContext } from "../setup/context.js";
import { jsonFile } from "../setup/host-setup.js";
import { WINDOWS_LAUNCHER } from "./command.js";

/** cmd reads a batch file in the console's code page, so a user's name, which may not be ASCII, stays out of it. */
function nodeInBatch({ node, paths: { userHome } }: SetupContext): string {
  const literal = (text: string): string => text.replaceAll("%", "%%");
  return contains(userHome, node) ? `%USERPROFILE%\\${literal(win32.relative(userHome, node))}` : literal(node);
}

function batchFile(context: SetupContext): string {
  const noNode = { systemMessage: "Cortex: memory and guards are off, because Node.js is not on the PATH." };
  return [
    "@echo off",
    "setlocal",
    "rem The host's options for Node, such as a loader or a debugger, could keep Cortex from starting.",
    "set NODE_OPTIONS=",
    `set "hook_node=${nodeInBatch(context)}"`,
    'if not exist "%hook_node%" for %%N in (node.exe) do set "hook_node=%%~$PATH:N"',
    'if not exist "%hook_node%" goto absent',
    '"%hook_node%" "%~dp0launch.mjs" %*',
    "exit /b %errorlevel%",
    ":absent",
    `if "%1"=="session-start" echo ${JSON.stringify(noNode)}`,
    "exit /b 0",
    "",
  ].join("\r\n");
}

/** By name, for the folder of the scripts. */
export const windowsFiles = (host: string, context: SetupContext): Record<string, string> => ({
  [WINDOWS_LAUNCHER]: batchFile(context),
  "launch.mjs": readFileSync(join(PACKAGE_ROOT, "plugins", "windows", "launch.mjs"), "utf8"),
  "installation.json": jsonFile({ host, root: win32.resolve(context.entry, "../../..") }),
});
