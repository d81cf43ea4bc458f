// What each host connects to by itself, so that the gateway does not offer it a second time.
import type { HostFiles, Place } from "../config/host-folders.js";
import { hostSettings } from "../config/host-settings.js";
import { isRecord } from "../system/files.js";
import type { Definition } from "./definition.js";

/** From the `clientInfo.name` that the host gives when it connects. */
export const hostOfClient = (hosts: readonly HostFiles[], name = ""): HostFiles | undefined =>
  hosts.find(({ mcp }) => mcp !== false && mcp.clientName.test(name));

/** A server's address or command line. */
export function targetOf(definition: Definition): string {
  return definition.type === "stdio" ? [definition.command, ...definition.args].join(" ") : definition.url;
}

/** Includes those that the user switched off in the host, which the gateway must not bring back. */
export function hostServers({ mcp }: HostFiles, place: Place): { name: string; target: string }[] {
  return (mcp ? mcp.serverTables(place) : [])
    .flatMap(({ file, keys }) => Object.entries(hostSettings(file, keys)))
    .map(([name, entry]) => {
      const { url, command, args } = isRecord(entry) ? entry : {};
      return { name, target: typeof url === "string" ? url : [command, args ?? []].flat().join(" ") };
    });
}
