// Prints the part of the OpenAPI document that the Python package needs, under Python's names, and the memory tools.
// python/generate turns it into models.py.
import { z } from "zod";
import { openApiDocument } from "../src/http/openapi.js";
import { SHARED_ROUTES } from "../src/http/routes/index.js";
import { MEMORY_TYPES } from "../src/model/memory.js";
import { contextTool, FEW_LONG_HITS, saveTool, searchTool } from "../src/model/tools.js";

const RENAMED = { Error: "Failure", Observation: "Memory", SavedObservation: "SavedMemory", NewSource: "Source" };
const SAME = ["Citation", "Appended", "Hit", "Explanation", "LeftOut", "ScopeStatus", "Recall", "Context"];
/** The server checks these. Checked in Python too, bad input would raise something other than a `CortexError`. */
const LEFT_OUT = new Set(["minimum", "maximum", "minLength", "maxLength", "additionalProperties", "$schema"]);

const { components, ...document } = openApiDocument(SHARED_ROUTES) as {
  components: { schemas: Record<string, object> };
};
const names = new Map([...Object.entries(RENAMED), ...SAME.map((name) => [name, name] as const)]);
const constants = (values: object): object => ({
  type: "object",
  properties: Object.fromEntries(
    Object.entries(values).map(([key, value]) => [
      key,
      { type: typeof value === "number" ? "integer" : "string", default: value },
    ]),
  ),
  required: Object.keys(values),
});

const schemas: Record<string, object> = {
  ...Object.fromEntries([...names].map(([name, inPython]) => [inPython, components.schemas[name] as object])),
  MemoryType: z.toJSONSchema(z.enum(MEMORY_TYPES)),
  SearchPage: constants(FEW_LONG_HITS),
};
for (const [name, { input, ...about }] of Object.entries({
  Search: searchTool,
  Save: saveTool,
  Context: contextTool,
})) {
  // Unlike a reply, a tool's input drops the fields that it does not know, such as a scope that a model made up.
  schemas[`${name}Input`] = { ...z.toJSONSchema(input, { io: "input" }), customBasePath: "pydantic.BaseModel" };
  schemas[`${name}Tool`] = constants(about);
}

function forPython(key: string, value: unknown): unknown {
  if (key === "$ref") return String(value).replace(/\w+$/, (name) => names.get(name) ?? name);
  return LEFT_OUT.has(key) && typeof value !== "object" ? undefined : value;
}

console.log(JSON.stringify({ ...document, paths: {}, components: { schemas } }, forPython));
