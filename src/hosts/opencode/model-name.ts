import type { Model } from "./protocol.js";

/** A model's own id may hold slashes; a provider's does not. */
export function parseModel(name: string): Model | undefined {
  const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  return providerID && modelID ? { providerID, modelID } : undefined;
}
