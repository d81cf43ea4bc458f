import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Cortex } from "../runtime/cortex.js";
import type { Project } from "../scope/project.js";
import { createMcpServer, selectTools } from "./server.js";
import type { Caller } from "./tool.js";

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
    onerror: (error) => cortex.log.failure("mcp", error),
  });

  await Promise.race([once(process.stdin, "close"), once(process.stdin, "end"), signalled]);
  await Promise.allSettled(cleanUps.map(async (cleanUp) => cleanUp()));
  // A save that has begun is finished before the database closes.
  await Promise.allSettled(calls);
  await server.close();
}
