// The gateway never lets a model do what a host's settings forbid, or do unasked what they want the user asked about.
import { dirname, join } from "node:path";
import { type HostFiles, type Place, projectFolders, userFolders } from "../config/host-folders.js";
import { type HostPermissions, type Restriction, strictest } from "../config/host-permissions.js";
import { resolvePaths } from "../config/paths.js";
import type { Skill } from "../skills/skills.js";
import { CortexError } from "../system/errors.js";
import { contains } from "../system/real-path.js";
import { clipBytes } from "../text/clip.js";
import type { Server, Viewpoint } from "./catalog.js";
import { targetOf } from "./host-servers.js";
import type { Call } from "./leases.js";

/** The restrictions of the hosts' settings as they are now. */
export class Permissions {
  private readonly place: Place;
  private readonly read = new Map<HostFiles, HostPermissions | undefined>();

  constructor(private readonly viewpoint: Omit<Viewpoint, "config">) {
    const { env, root, directory } = viewpoint;
    this.place = { env, root, directory, paths: resolvePaths(env) };
  }

  /** For one of a server's tools, or without `tool` for the whole server. */
  server(server: Server, tool?: string): Restriction | undefined {
    const { name, definition } = server;
    const rules = this.of((host) => this.declares(host, server));
    const target = definition && targetOf(definition);
    const searches = server.tier === 1 && name === "websearch";
    return strictest(
      rules.flatMap((each) => [
        each.server?.(name, target),
        each.tool(name, tool),
        searches ? each.webSearch() : undefined,
      ]),
    );
  }

  skill({ name, file, userOnly }: Skill): Restriction | undefined {
    if (userOnly) return { effect: "deny", source: `disable-model-invocation in ${file}` };
    return this.named({ name, file });
  }

  /** What the settings say of a skill, whatever its own file says. */
  private named({ name, file }: { name: string; file?: string }): Restriction | undefined {
    return strictest(this.of(() => false).map((each) => each.skill(name, file)));
  }

  /** What the settings say of the skill that declares a server. */
  ofSkill({ skill, file }: Server): Restriction | undefined {
    return skill === undefined ? undefined : this.named({ name: skill, file: file && join(dirname(file), "SKILL.md") });
  }

  file(access: "read" | "edit", path: string): Restriction | undefined {
    return strictest(this.of(() => false).map((each) => each.file?.(access, path)));
  }

  /** The rules of the host that asks, and of any that `also` picks. A client that is no known host answers to all. */
  private of(also: (host: HostFiles) => boolean): HostPermissions[] {
    const { hosts, host: asking } = this.viewpoint;
    return hosts
      .filter((host) => !asking || host.name === asking.name || also(host))
      .flatMap((host) => {
        if (!this.read.has(host)) this.read.set(host, host.permissions?.(this.place));
        return this.read.get(host) ?? [];
      });
  }

  /** A server's rules travel with it from the host in whose files it stands. */
  private declares(host: HostFiles, { file }: Server): boolean {
    const { env, paths, root } = this.place;
    const own = [
      ...(host.folders.user(env, paths).mcpFiles ?? []),
      ...userFolders([host], "skills", this.place),
      ...projectFolders([host], "mcpFiles", root),
      ...projectFolders([host], "skills", root),
    ];
    return file !== undefined && own.some((path) => contains(path, file));
  }
}

/** Throws unless `what` is unrestricted, or the user agrees to it now. An answer counts for one call. */
export async function requirePermission(
  restriction: Restriction | undefined,
  what: string,
  { elicit }: Call,
  args?: unknown,
): Promise<void> {
  if (!restriction) return;
  const { effect, source } = restriction;
  if (effect === "deny") throw new CortexError("forbidden", `${what} is denied by ${source}`);
  if (!elicit) {
    const advice = "this host cannot ask them. Tell the user; do not try another way";
    throw new CortexError("forbidden", `${what} needs the user's approval, by ${source}, and ${advice}`);
  }
  const given = args === undefined ? "" : `\nArguments: ${clipBytes(JSON.stringify(args), 2000)}`;
  const answer = await elicit({
    message: `Allow ${what}? You are asked because of ${source}.${given}`,
    // A host may accept a form without fields by itself.
    requestedSchema: { type: "object", properties: { allow: { type: "boolean", title: "Allow", default: true } } },
  });
  if (answer.action !== "accept" || answer.content?.allow === false) {
    throw new CortexError("forbidden", `the user did not allow ${what}`);
  }
}
