import { once } from "node:events";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { RELAY_TOOL } from "../hosts/hook-protocol/relay.js";
import type { Cortex } from "../runtime/cortex.js";
import type { Project } from "../scope/project.js";
import { createMcpServer, emptyServer, selectTools } from "./server.js";
import type { Caller } from "./tool.js";

const hostLeaves = (signalled: Promise<unknown>): Promise<unknown> =>
  Promise.race([once(process.stdin, "close"), once(process.stdin, "end"), signalled]);

/** By default a message past 10 MiB ends the connection, and the result of an edit repeats the whole file. */
const transport = (): StdioServerTransport =>
  new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: Number.POSITIVE_INFINITY });

/** Under `CORTEX_DISABLE`. The host would report a server that exits, so this one lists no tools and passes every hook. */
export async function serveNothing(signalled: Promise<unknown>): Promise<undefined> {
  const server = serveStdio(
    () => {
      const idle = emptyServer();
      idle.setRequestHandler("tools/list", () => ({ tools: [] }));
      idle.setRequestHandler("tools/call", ({ params }) => ({
        content: [{ type: "text", text: params.name === RELAY_TOOL ? "" : "CORTEX_DISABLE is set" }],
        isError: params.name !== RELAY_TOOL,
      }));
      return idle;
    },
    { transport: transport() },
  );
  await hostLeaves(signalled);
  await server.close();
  return undefined;
}

/** Serves one host until it closes stdin or signals the process. */
export async function serveMcpOverStdio(
  cortex: Cortex,
  project: Project,
  selection: string,
  signalled: Promise<unknown>,
): Promise<void> {
  const cleanUps: (() => Promise<void> | void)[] = [];
  const stdio = { project, client: {}, onClose: (cleanUp: (typeof cleanUps)[number]) => void cleanUps.push(cleanUp) };
  const caller: Caller = { cortex, scopeId: project.scope.scope_id, stdio };
  const tools = selectTools(caller, selection);

  const calls = new Set<Promise<unknown>>();
  const tracked = tools.map((tool): typeof tool => ({
    ...tool,
    run(input, request) {
      const call = tool.run(input, request).finally(() => calls.delete(call));
      calls.add(call);
      return call;
    },
  }));
  const server = serveStdio(() => createMcpServer(caller, tracked), {
    transport: transport(),
    onerror: (error) => cortex.log.failure("mcp", error),
  });

  await hostLeaves(signalled);
  await Promise.allSettled(cleanUps.map(async (cleanUp) => cleanUp()));
  // A save that has begun is finished before the database closes.
  await Promise.allSettled(calls);
  await server.close();
}
