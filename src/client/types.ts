// The model's types, under the names that the client's users know. Types only: importing the client loads no schema.
import type { ContextQuery, SearchQuery } from "../model/recall.js";
import type { Observation } from "../model/wire.js";

export type { Id } from "../model/fields.js";
export type { ContextResult, Hit, SearchResult } from "../model/recall.js";
export type { ScopeStatus } from "../model/scope.js";
export type { NewSource } from "../model/source.js";
export type { Observation as Memory, SavedObservation as SavedMemory } from "../model/wire.js";

export type SearchOptions = Pick<SearchQuery, "limit" | "kind" | "type">;
export type ContextOptions = Pick<ContextQuery, "max_bytes" | "session">;
export type NewMemory = Pick<Observation, "title" | "content"> &
  Partial<Pick<Observation, "type" | "topic_key" | "tags" | "source" | "scope">>;
