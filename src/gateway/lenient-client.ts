// The SDK refuses a whole list for one loose entry, and a result that misses its schema although the tool has run.
// What a server sends is only shown to a model here, so each entry is read for what it has.
import { Client, isSpecType, type Request, type RequestOptions } from "@modelcontextprotocol/client";
import { z } from "zod";
import { isRecord } from "../system/files.js";

const words = z.string().optional().catch(undefined);
const named = z.object({ name: z.string(), description: words });

const each = (entry: z.ZodType): z.ZodType =>
  z
    .array(z.unknown())
    .nullish()
    .transform((entries) => (entries ?? []).flatMap((given) => entry.safeParse(given).data ?? []));

const page = (key: string, entry: z.ZodType): z.ZodType => z.looseObject({ [key]: each(entry), nextCursor: words });

const asText = (value: unknown): object => ({
  type: "text",
  text: typeof value === "string" ? value : JSON.stringify(value),
});

/** Some languages write `null` for a field that they do not have. */
const withoutNulls = (block: unknown): unknown =>
  isRecord(block) ? Object.fromEntries(Object.entries(block).filter(([, value]) => value !== null)) : block;

const callResult = z.looseObject({}).transform(({ content, structuredContent, isError }) => {
  const blocks = [content ?? []].flat().map(withoutNulls);
  const structured = isRecord(structuredContent) ? structuredContent : undefined;
  // Not every host shows structured content, and those of the older revisions take only an object.
  const alsoAsText = structuredContent != null && (!structured || blocks.length === 0);
  return {
    content: [
      ...blocks.map((block) => (isSpecType.ContentBlock(block) ? block : asText(block))),
      ...(alsoAsText ? [asText(structuredContent)] : []),
    ],
    structuredContent: structured,
    isError: isError ? true : undefined,
  };
});

const RESULTS: Record<string, z.ZodType> = {
  // A tool is kept without its `outputSchema`, so the SDK checks no result against one.
  "tools/list": page("tools", named.extend({ inputSchema: z.looseObject({}).catch({ type: "object" }) })),
  "resources/list": page("resources", z.object({ uri: z.string(), name: words, description: words })),
  "resources/templates/list": page(
    "resourceTemplates",
    z.object({ uriTemplate: z.string(), name: words, description: words }),
  ),
  "prompts/list": page(
    "prompts",
    named.extend({ arguments: each(z.object({ name: z.string(), required: z.boolean().catch(false) })) }),
  ),
  "tools/call": callResult,
};

export class LenientClient extends Client {
  /** For a server without tools the SDK prints a line to standard output, which in `cortex mcp` is the protocol's. */
  override async listTools(...given: Parameters<Client["listTools"]>): ReturnType<Client["listTools"]> {
    return this.getServerCapabilities()?.tools ? super.listTools(...given) : { tools: [] };
  }

  /** `listTools`, `callTool` and the like come through here, and keep their paging and their headers. */
  override request<T>(request: Request, ...rest: unknown[]): Promise<T> {
    const schema = RESULTS[request.method];
    const given = schema ? [schema, rest.at(-1)] : rest;
    return super.request(request, ...(given as [z.ZodType<T>, RequestOptions]));
  }
}
