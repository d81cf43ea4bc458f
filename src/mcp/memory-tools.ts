import { z } from "zod";
import { runContext, runSave, runSearch } from "../client/tools.js";
import { propose } from "../memory/candidates.js";
import { describeMemory, memoryHeadline } from "../memory/describe.js";
import { parseId } from "../memory/ids.js";
import { getMemory, listMemories, updateMemory } from "../memory/memories.js";
import { readScopeStatus } from "../memory/scopes.js";
import { isStated } from "../memory/stated.js";
import { asUser } from "../memory/user-scope.js";
import { handleOf } from "../model/fields.js";
import type { Memory, MemoryFields } from "../model/memory.js";
import { explainEmpty } from "../model/scope.js";
import { contextTool, MANY_SHORT_HITS, readTool, saveTool, searchTool, toolIdSchema } from "../model/tools.js";
import { isPersonal } from "../model/wire.js";
import { branchEvidence } from "../recall/branches.js";
import { citeCode } from "../recall/citations/cite.js";
import { type LocalToolMemory, localToolMemory, runRead } from "../recall/tool-memory.js";
import { besideUserScope } from "../recall/user-scope.js";
import { USER_SCOPE } from "../scope/id.js";
import { CortexError, codeOf } from "../system/errors.js";
import { frame } from "../text/frame.js";
import { type Caller, type ToolGroup, tool, treeOf } from "./tool.js";

/** Models send a list as often as the one comma-separated string that the schema asks for. */
const commaList = z
  .preprocess((value) => (Array.isArray(value) ? value.join(",") : value), z.string())
  .transform((text) => text.split(",").flatMap((item) => item.trim() || []));

const fields = saveTool.input.extend({ tags: commaList.optional(), cite: commaList.optional() });

function toFields({ stdio }: Caller, { cite, ...rest }: Partial<z.output<typeof fields>>): Partial<MemoryFields> {
  if (cite?.length && !stdio)
    throw new CortexError("invalid_request", "cite needs a project folder, which only `cortex mcp` has");
  const citations = cite && stdio && citeCode(stdio.project.checkout.root, cite, treeOf(stdio).root);
  return { ...rest, personal: isPersonal(rest), citations };
}

/** A program that names its scope outright may serve a tenant, so it has to be a host that Cortex knows. */
const readsUserScope = ({ stdio, cortex }: Caller): boolean =>
  stdio !== undefined &&
  (stdio.project.scope.rule !== "explicit" ||
    cortex.hosts.some(({ mcp }) => mcp !== false && mcp.clientName.test(stdio.client.name ?? "")));

export const memoryTools: ToolGroup = (caller) => {
  const { cortex, scopeId: scope_id } = caller;
  const { ledger, searcher } = cortex;
  const directory = caller.stdio?.project.checkout.root;
  const settings = { scopeId: scope_id, directory, page: MANY_SHORT_HITS, namesSimilarScopes: true };
  const memory = localToolMemory(ledger, searcher, settings);
  const beside = localToolMemory(
    ledger,
    besideUserScope(searcher, cortex.recall, cortex.config.recall.max_bytes),
    settings,
  );
  const reader = (): LocalToolMemory => (readsUserScope(caller) ? beside : memory);
  return [
    tool({
      name: saveTool.name,
      profile: "core",
      description: `${saveTool.description.replace(/\.$/, "|global.")} cite: PATH:FROM-TO.`,
      input: fields.extend({ session_id: z.string().optional(), confidence: z.number().optional() }),
      async run(input) {
        if (input.scope?.trim().toLowerCase() !== "global") {
          const evidence = caller.stdio && (await branchEvidence(ledger, scope_id, treeOf(caller.stdio)));
          return runSave({ ...toFields(caller, input), evidence } as MemoryFields, memory);
        }
        const { id } = await propose(ledger, scope_id, {
          kind: "memory",
          title: input.title,
          content: input.content,
          global: true,
        });
        return `Proposed c${id} for all projects. It does nothing until the user approves it with "cortex review".`;
      },
    }),
    tool({
      ...searchTool,
      profile: "core",
      readOnly: true,
      input: searchTool.input.extend(fields.pick({ type: true, scope: true }).shape),
      run: ({ scope, ...query }) => runSearch({ ...query, personal: isPersonal({ scope }) }, reader()),
    }),
    tool({
      ...readTool,
      profile: "core",
      readOnly: true,
      run: (input) =>
        runRead(input, memory).catch((error) => {
          if (codeOf(error) !== "not_found" || !readsUserScope(caller)) throw error;
          return runRead(input, { ...memory, ledger: asUser(ledger), scopeId: USER_SCOPE });
        }),
    }),
    tool({
      name: "cortex_update",
      profile: "core",
      description: "Change fields of a memory.",
      input: z.object({ id: toolIdSchema, ...fields.partial().shape, expected_revision: z.int().optional() }),
      async run({ id, expected_revision, ...input }) {
        const target = { id: parseId(id), scope_id };
        if (isStated(await getMemory(ledger, target)))
          throw new CortexError(
            "forbidden",
            `these are the user's own words; they can change them with "cortex edit ${id}"`,
          );
        try {
          const updated = await updateMemory(ledger, target, toFields(caller, input), expected_revision);
          return `Updated ${handleOf("memory", updated.id)} (revision ${updated.revision}).`;
        } catch (error) {
          if (codeOf(error) !== "conflict") throw error;
          const { message, details } = error as CortexError;
          throw new CortexError("conflict", `${message}\n${frame(describeMemory(details.current as Memory))}`);
        }
      },
    }),
    tool({
      name: contextTool.name,
      profile: "core",
      readOnly: true,
      description: `${contextTool.description} Without one, the latest memories.`,
      input: contextTool.input.partial().extend({ limit: z.int().optional() }),
      async run({ query, limit = 20 }) {
        if (query) return runContext({ query }, reader());
        const latest = await listMemories(ledger, scope_id, {
          state: "recallable",
          limit: Math.min(Math.max(limit, 1), 100),
        });
        if (latest.length > 0) return frame(latest.map(memoryHeadline).join("\n"), "The latest memories");
        return explainEmpty(scope_id, await readScopeStatus(ledger, scope_id), "No memory is saved");
      },
    }),
  ];
};
