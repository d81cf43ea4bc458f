import { z } from "zod";
import { type Bounds, editInProject, readInProject } from "../features/hashline/project-files.js";
import { HASHLINE_DESCRIPTION, hashlineInput, MCP_EDIT_TOOL, MCP_READ_TOOL } from "../features/hashline/tool.js";
import { hostOfClient } from "../gateway/host-servers.js";
import { Permissions } from "../gateway/permissions.js";
import { type ToolGroup, tool } from "./tool.js";

/** Only over stdio: a server that is reached over HTTP has no project, and must never touch its own disk for a client. */
export const hashlineTools: ToolGroup = ({ cortex: { hosts, env }, stdio }) => {
  if (stdio?.project.config.hashline !== true) return [];
  const { root } = stdio.project.checkout;
  function bounds(): Bounds {
    const host = hostOfClient(hosts, stdio?.client.name);
    const permissions = new Permissions({ env, root, directory: process.cwd(), hosts, host });
    return { root, hosts, restriction: (access, path) => permissions.file(access, path) };
  }
  const filePath = z.string().min(1).describe("Absolute.");
  return [
    tool({
      name: MCP_READ_TOOL,
      profile: "core",
      description: `Read a project file as LINE#ID|text, to edit it with ${MCP_EDIT_TOOL}.`,
      input: z.object({ filePath, offset: z.int().min(1).default(1), limit: z.int().min(1).default(2000) }),
      readOnly: true,
      run: async (input) => readInProject(bounds(), input),
    }),
    tool({
      name: MCP_EDIT_TOOL,
      profile: "core",
      description: HASHLINE_DESCRIPTION,
      input: hashlineInput.extend({ filePath }),
      run: async (input) => editInProject(bounds(), input),
    }),
  ];
};
