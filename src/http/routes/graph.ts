import { z } from "zod";
import { parseId } from "../../memory/ids.js";
import { linkMemories, relatedMemories, unlink } from "../../memory/links.js";
import { linkFieldsSchema } from "../../model/link.js";
import { codeOf } from "../../system/errors.js";
import { countParameter, type Route, route } from "../route.js";
import { idShape, linkShape, memoryShape, statusShape } from "../shapes.js";

const depthQuery = z.object({ depth: countParameter(1, 10) });

export const graphRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/graph/edges",
    summary: "Link two memories of one scope; `supersedes` hides the target from recall",
    legacy: true,
    body: linkFieldsSchema.extend({ from_obs_id: idShape, to_obs_id: idShape }),
    status: 201,
    response: linkShape,
    handle: ({ cortex, body }) =>
      linkMemories(cortex.ledger, { id: parseId(body.from_obs_id) }, parseId(body.to_obs_id), body),
  }),
  route({
    method: "DELETE",
    path: "/api/graph/edges/{id}",
    summary: "Remove a link",
    legacy: true,
    response: statusShape,
    async handle({ cortex, id }) {
      await unlink(cortex.ledger, { id: parseId(id) });
      return { status: "deleted" };
    },
  }),
  route({
    method: "GET",
    path: "/api/graph/{id}/related",
    summary: "Memories linked to one, nearest first; empty for an unknown id",
    legacy: true,
    query: depthQuery,
    response: z.array(memoryShape),
    async handle({ cortex, id, query }) {
      try {
        return (await relatedMemories(cortex.ledger, { id: parseId(id) }, query.depth)).memories;
      } catch (error) {
        if (codeOf(error) === "not_found") return [];
        throw error;
      }
    },
  }),
  route({
    method: "GET",
    path: "/api/graph/{id}/subgraph",
    summary: "Memories linked to one, with the links",
    query: depthQuery,
    response: z.object({ memories: z.array(memoryShape), links: z.array(linkShape) }),
    handle: ({ cortex, id, query }) => relatedMemories(cortex.ledger, { id: parseId(id) }, query.depth),
  }),
];
