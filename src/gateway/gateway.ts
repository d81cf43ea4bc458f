import { randomUUID } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { type Restriction, strictest } from "../config/host-permissions.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import { CortexError, messageOf } from "../system/errors.js";
import type { Log } from "../system/log.js";
import { unknownName } from "../system/validate.js";
import { launchOf, type Restrictions, readCatalog, restrictionsOn, type Server, type Viewpoint } from "./catalog.js";
import { describeServer, describeSkill, describeTool, fullIndex, shortIndex } from "./describe.js";
import { dropClaims, takeClaim } from "./holders.js";
import { noteStart } from "./last-start.js";
import type { Call, Leases, Target } from "./leases.js";
import { TokenStore } from "./oauth/tokens.js";
import { requirePermission } from "./permissions.js";
import { type ServerRequest, workFor } from "./requests.js";

/**
 * Gives one MCP client access to the built-in, configured and skills' servers, which run as children of this process.
 */
export class Gateway {
  private readonly id = randomUUID();
  private readonly paths: Paths;
  private readonly tokens: TokenStore;
  /** Server name to id. When several skills declare the same name, it means the server of the skill loaded last. */
  private readonly aliases = new Map<string, string>();
  /** The skills that this client has been given. */
  private readonly loaded = new Set<string>();
  private leases?: Promise<Leases>;

  /** `viewpoint` is asked again before each start, so edited settings count without a restart. */
  constructor(
    private readonly viewpoint: () => Viewpoint,
    private readonly log: Log,
  ) {
    const { env } = viewpoint();
    this.paths = resolvePaths(env);
    this.tokens = new TokenStore(env);
  }

  /** The names to put in every prompt. */
  index(): string {
    return shortIndex(readCatalog(this.viewpoint()));
  }

  /**
   * A skill's instructions with what its servers offer, or what one server offers; without a name, the choices.
   * With `toolName`, only that tool's description and schema.
   */
  async load(name?: string, toolName?: string, call: Call = {}): Promise<CallToolResult> {
    const viewpoint = this.viewpoint();
    const catalog = readCatalog(viewpoint);
    if (!name) return { content: [{ type: "text", text: fullIndex(catalog) }] };

    const holder = takeClaim(this.paths, name, this.id);
    const namesake = catalog.servers.find((server) => server.id === name);
    const usable = namesake !== undefined && !namesake.withheld;
    const skill = catalog.skills.find((other) => other.name === name && (other.trusted || !usable));
    if (!skill && !usable) await requirePermission(catalog.refused.get(name), `the skill "${name}"`, call);
    if (!skill && !namesake) {
      const known = [...catalog.skills.map((other) => other.name), ...catalog.servers.map(({ id }) => id)];
      throw new CortexError("not_found", `${unknownName("skill or server", name, known)}\n\n${fullIndex(catalog)}`);
    }
    if (skill) {
      await requirePermission(catalog.permissions.skill(skill), `the skill "${name}"`, call);
      this.loaded.add(name);
    } else if (usable) await requirePermission(this.throughSkill(namesake, catalog), `the server "${name}"`, call);
    const own = skill ? catalog.servers.filter((server) => server.skill === name) : [];
    const servers = own.length === 0 && namesake && (usable || !skill) ? [namesake] : own;

    const sections = servers.map(async (server) => {
      const target = this.targetOf(server, viewpoint);
      this.aliases.set(server.name, server.id);
      const shows = (tool: string): boolean => catalog.permissions.server(server, tool)?.effect !== "deny";
      const leases = await this.loadLeases();
      const offer = await leases.use(target, holder, { ...call }, (client, given) => {
        // A stateless server may let its lists be cached, and cannot say when they change.
        const options = { ...given, cacheMode: "refresh" } as const;
        return toolName ? describeTool(client, options, toolName, shows) : describeServer(client, options, shows);
      });
      const lease = leases.running(server.id);
      if (lease && !toolName) lease.offer = "told";
      return `## MCP server ${server.id}\nUse skill_mcp with mcp_name ${JSON.stringify(server.id)}.\n\n${offer}`;
    });
    // A skill's instructions are still of use when one of its servers fails.
    const texts = await Promise.all(skill ? sections.map((text) => text.catch(messageOf)) : sections);
    const instructions = skill && !toolName ? [describeSkill(skill, viewpoint)] : [];
    return { content: [{ type: "text", text: [...instructions, ...texts].join("\n\n") }] };
  }

  /** Calls a tool, reads a resource or gets a prompt. A request that may have reached the server is never repeated. */
  async call(request: ServerRequest, call: Call = {}): Promise<CallToolResult> {
    const holder = takeClaim(this.paths, request.mcp_name, this.id);
    const work = workFor(request);
    const leases = await this.loadLeases();
    const id = this.aliases.get(request.mcp_name) ?? request.mcp_name;
    const target = leases.running(id) ?? this.find(id, request.mcp_name);
    const { server } = target;
    // A server that is already running answers to the settings as they are now.
    const current = restrictionsOn(server, this.viewpoint());
    const restriction = strictest([
      current.permissions.server(server, request.tool_name || undefined),
      this.throughSkill(server, current),
    ]);
    const what = `"${request.tool_name || request.resource_name || request.prompt_name}" of the MCP server "${server.id}"`;
    await requirePermission(restriction, what, call, request.arguments);
    const result = await leases.use(target, holder, { ...call }, work);
    const lease = leases.running(server.id);
    if (lease?.offer !== "changed") return result;
    lease.offer = "told";
    const text = `What this server offers has changed. To see it, call skill with the name ${JSON.stringify(server.id)}.`;
    return { ...result, content: [...result.content, { type: "text", text }] };
  }

  /** Ends every server. */
  async close(): Promise<void> {
    await (await this.leases)?.close();
    dropClaims(this.paths, this.id);
  }

  /** The client SDK is loaded at the first use, which many sessions never reach. */
  private loadLeases(): Promise<Leases> {
    this.leases ??= import("./leases.js").then(({ Leases }) => new Leases(this.paths, this.tokens, this.log));
    return this.leases;
  }

  /** Naming a skill's server must be no way around what restricts the skill. */
  private throughSkill(server: Server, { permissions, refused }: Restrictions): Restriction | undefined {
    const { skill } = server;
    if (!skill) return undefined;
    const bySettings = permissions.ofSkill(server);
    if (bySettings?.effect === "deny") return bySettings;
    // The user may have invoked a skill that a model cannot, and then wants its servers used.
    const byFile = refused.get(skill);
    if (byFile) return { ...byFile, effect: "ask" };
    return this.loaded.has(skill) ? undefined : bySettings;
  }

  private targetOf(server: Server, viewpoint: Viewpoint): Target {
    try {
      const launch = launchOf(server, viewpoint);
      const knowsRoot = launch.type === "stdio" && viewpoint.root !== this.paths.userHome;
      return { server, launch, settings: viewpoint.config.gateway, root: knowsRoot ? viewpoint.root : undefined };
    } catch (error) {
      // This host may lack a variable that the user's terminal has.
      if (!server.withheld) noteStart(this.paths, server, error);
      throw error;
    }
  }

  private find(id: string, name: string): Target {
    const viewpoint = this.viewpoint();
    const catalog = readCatalog(viewpoint);
    const named = catalog.servers.filter((server) => server.id === id || server.name === name);
    const usable = named.filter((server) => !server.withheld);
    const server =
      usable.find((other) => other.id === id) ?? (usable.length <= 1 ? (usable[0] ?? named[0]) : undefined);
    if (server) return this.targetOf(server, viewpoint);
    if (usable.length > 1) {
      const choices = usable.map((other) => other.id).join(", ");
      throw new CortexError("validation", `several skills declare "${name}"; load one, or name one of ${choices}`);
    }
    const known = catalog.servers.flatMap((other) => (other.withheld ? [] : other.id));
    const problems = catalog.problems.length > 0 ? `\nCould not be read:\n- ${catalog.problems.join("\n- ")}` : "";
    const list = `\nServers: ${known.join(", ")}`;
    throw new CortexError("not_found", unknownName("MCP server", name, known) + list + problems);
  }
}
