import { z } from "zod";
import { parseId } from "../../memory/ids.js";
import { linkMemories, relatedMemories, unlink } from "../../memory/links.js";
import { idSchema } from "../../model/fields.js";
import { statusSchema } from "../../model/server.js";
import { edgeFieldsSchema, edgeSchema, fromEdge, observationSchema, toEdge, toObservation } from "../../model/wire.js";
import { codeOf } from "../../system/errors.js";
import { countParameter, type Route, route } from "../route.js";

const depthQuery = z.object({ depth: countParameter(1, 10) });

export const graphRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/graph/edges",
    summary: "Link two memories of one scope; `supersedes` hides the target from recall",
    openWithNoAuth: true,
    body: edgeFieldsSchema.extend({ from_obs_id: idSchema, to_obs_id: idSchema }),
    status: 201,
    response: edgeSchema,
    handle: ({ cortex, body }) =>
      linkMemories(cortex.ledger, { id: parseId(body.from_obs_id) }, parseId(body.to_obs_id), fromEdge(body)).then(
        toEdge,
      ),
  }),
  route({
    method: "DELETE",
    path: "/api/graph/edges/{id}",
    summary: "Remove a link",
    openWithNoAuth: true,
    response: statusSchema,
    async handle({ cortex, id }) {
      await unlink(cortex.ledger, { id: parseId(id) });
      return { status: "deleted" };
    },
  }),
  route({
    method: "GET",
    path: "/api/graph/{id}/related",
    summary: "Memories linked to one, nearest first; empty for an unknown id",
    openWithNoAuth: true,
    query: depthQuery,
    response: z.array(observationSchema),
    async handle({ cortex, id, query }) {
      try {
        return (await relatedMemories(cortex.ledger, { id: parseId(id) }, query.depth)).memories.map(toObservation);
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
    response: z.object({ memories: z.array(observationSchema), links: z.array(edgeSchema) }),
    async handle({ cortex, id, query }) {
      const { memories, links } = await relatedMemories(cortex.ledger, { id: parseId(id) }, query.depth);
      return { memories: memories.map(toObservation), links: links.map(toEdge) };
    },
  }),
];
