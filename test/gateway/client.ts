import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ENTRY } from "../../src/config/package.js";

/** Connects to the built `cortex mcp` as a host would. The caller closes the client. */
export async function connectToCortex({ env, root }, name = "test", options = {}) {
  const client = new Client({ name, version: "1" }, options);
  const transport = new StdioClientTransport({ command: process.execPath, args: [ENTRY, "mcp"], env, cwd: root });
  await client.connect(transport);
  return {
    client,
    pid: transport.pid,
    load: (skill) => client.callTool({ name: "skill", arguments: { name: skill } }),
    call: (mcp_name, tool_name, args = {}, requestOptions = {}) =>
      client.callTool({ name: "skill_mcp", arguments: { mcp_name, tool_name, arguments: args } }, requestOptions),
  };
}
