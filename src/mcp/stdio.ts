import { once } from "node:events";
import { isInputRequiredResult } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { hostOfClient } from "../gateway/host-servers.js";
import { RELAY_TOOL } from "../hosts/hook-protocol/relay.js";
import { noteProject } from "../memory/scopes.js";
import type { Cortex } from "../runtime/cortex.js";
import type { Project } from "../scope/project.js";
import { CortexError } from "../system/errors.js";
import { clientProject, noProject } from "./client-project.js";
import { type Connection, createMcpServer, emptyServer, type Settle, selectTools } from "./server.js";
import type { Caller, Tool } from "./tool.js";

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
  started: Project,
  selection: string,
  signalled: Promise<unknown>,
): Promise<void> {
  const cleanUps: (() => Promise<void> | void)[] = [];
  const calls = new Set<Promise<unknown>>();
  const tracked = (tool: Tool): Tool => ({
    ...tool,
    run(input, request) {
      const call = tool.run(input, request).finally(() => calls.delete(call));
      calls.add(call);
      return call;
    },
  });
  const connect = (project: Project, client = {}): Connection => {
    const stdio = { project, client, onClose: (cleanUp: (typeof cleanUps)[number]) => void cleanUps.push(cleanUp) };
    const caller: Caller = { cortex, scopeId: project.scope.scope_id, stdio };
    return { caller, tools: selectTools(caller, selection).map(tracked) };
  };
  const connection = connect(started);

  // The project is fixed at the first call that finds one. A host's is where it started this process, as for its hooks.
  let settled = false;
  const settle: Settle = async (tool, server, request) => {
    const { client } = connection.caller.stdio ?? {};
    if (settled || tool.profile === "hidden" || hostOfClient(cortex.hosts, client?.name)) return undefined;
    const found = await clientProject(cortex, started, server, request);
    if (isInputRequiredResult(found)) return found;
    if (settled) return undefined;
    // The gateway needs no scope.
    if (!found && tool.name.startsWith("cortex_")) throw new CortexError("config", noProject(started));
    settled = found !== undefined;
    if (!found || found === started) return undefined;
    process.chdir(found.checkout.root);
    Object.assign(connection, connect(found, client));
    await noteProject(cortex.ledger, found).catch((error) => cortex.log.failure("scope", error));
    return undefined;
  };
  const server = serveStdio(() => createMcpServer(connection, settle), {
    transport: transport(),
    onerror: (error) => cortex.log.failure("mcp", error),
  });

  await hostLeaves(signalled);
  await Promise.allSettled(cleanUps.map(async (cleanUp) => cleanUp()));
  // A save that has begun is finished before the database closes.
  await Promise.allSettled(calls);
  await server.close();
}
