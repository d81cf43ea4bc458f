// Every open session has a `cortex mcp` of its own, which waits for nearly all of its life.

/** Whether the arguments start the MCP server, as opposed to a sub-command of `mcp` or its help. */
export const servesMcp = ([command, ...rest]: readonly string[]): boolean =>
  command === "mcp" && rest.every((word, index) => word.startsWith("--tools") || rest[index - 1] === "--tools");

/** Has V8 keep its heap small and compile no machine code. It must come before the program is loaded. */
export async function saveMemory(): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size --no-opt --no-sparkplug");
}
