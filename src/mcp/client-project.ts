// Which project a client over stdio works in. A host starts its server in the project, but an editor or a desktop app
// may start it anywhere, and names its open folders as roots.
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Cortex } from "../runtime/cortex.js";
import type { Project } from "../scope/project.js";
import { attempt } from "../system/errors.js";
import { contains, realPath } from "../system/real-path.js";

const ROOTS_MS = 5000;

export const noProject = ({ checkout }: Project): string =>
  `Cortex cannot tell which project this is, so it has read and stored nothing: the client names no project folder, and started it in ${checkout.root}. Ask the user to open a project, or to set "cwd" or CORTEX_SCOPE_ID in Cortex's MCP entry.`;

/** The home folder and those above it would hold the memories of every project, even if it is a repository of dotfiles. */
function isProject({ scope, checkout: { root } }: Project, { paths }: Cortex): boolean {
  if (scope.rule === "explicit" || scope.rule === "binding") return true;
  return dirname(root) !== root && !contains(root, attempt(() => realPath(paths.userHome)) ?? paths.userHome);
}

/** A stateless client cannot be sent a request: it is asked in the call's result, and repeats the call with the answer. */
async function rootsOf(server: Server, { mcpReq }: ServerContext): Promise<{ uri: string }[] | InputRequiredResult> {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  if (!(envelope ? envelope[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities())?.roots) return [];
  if (!envelope) return (await server.listRoots(undefined, { timeout: ROOTS_MS })).roots;
  const answer = inputResponse(mcpReq.inputResponses, "roots");
  return answer.kind === "roots"
    ? answer.roots
    : inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
}

/** Of several roots, that of the server's own folder wins, or else the first. `undefined` if nothing names a project. */
export async function clientProject(
  cortex: Cortex,
  started: Project,
  server: Server,
  request: ServerContext,
): Promise<Project | InputRequiredResult | undefined> {
  const roots = await rootsOf(server, request).catch((error) => cortex.log.failure("mcp roots", error) ?? []);
  if (!Array.isArray(roots)) return roots;
  const explicit = started.scope.rule === "explicit" ? started.scope.scope_id : undefined;
  // A root may be on another machine, or gone.
  const folders = roots.flatMap(
    ({ uri }) => attempt(() => (statSync(new URL(uri)).isDirectory() ? fileURLToPath(uri) : [])) ?? [],
  );
  const named = folders.map((folder) => cortex.projects.open(folder, explicit));
  const candidates = named.some(({ checkout }) => checkout.root === started.checkout.root)
    ? [started, ...named]
    : [...named, started];
  return candidates.find((project) => isProject(project, cortex));
}
