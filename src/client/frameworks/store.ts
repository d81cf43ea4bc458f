import { ensureConfig } from "@langchain/core/runnables";
import {
  AsyncBatchedStore,
  BaseStore,
  type Item,
  type ListNamespacesOperation,
  type Operation,
  type OperationResults,
} from "@langchain/langgraph";
import { CortexError } from "../../system/errors.js";
import { type AdapterOptions, AgentMemory } from "./agent-memory.js";

interface WireItem {
  namespace: string[];
  key: string;
  value_json: string;
  created_at: string;
  updated_at: string;
  score?: number;
}

function itemOf({ value_json, created_at, updated_at, ...item }: WireItem): Item & { score?: number } {
  return { ...item, value: JSON.parse(value_json), createdAt: new Date(created_at), updatedAt: new Date(updated_at) };
}

function namespaceQuery({ matchConditions = [], maxDepth, limit, offset }: ListNamespacesOperation): object {
  const paths = Object.fromEntries(matchConditions.map(({ matchType, path }) => [matchType, path]));
  if (Object.keys(paths).length < matchConditions.length) {
    throw new CortexError("invalid_request", "namespaces can be listed by one prefix and one suffix at most");
  }
  return { ...paths, max_depth: maxDepth, limit, offset };
}

const QUEUED =
  "CortexStore cannot tell which run this call is from: import @langchain/langgraph as an ES module, and install one copy";

/** LangGraph's long-term store, with each item as one memory. The run picks the scope; a namespace never does. */
export class CortexStore extends BaseStore {
  readonly #memory: AgentMemory;

  constructor(options: AdapterOptions = {}) {
    super();
    this.#memory = new AgentMemory(options);
  }

  async batch<Op extends Operation[]>(operations: Op): Promise<OperationResults<Op>> {
    if (new Error().stack?.includes("processBatchQueue")) throw new CortexError("config", QUEUED);
    const scopeId = await this.#memory.scopeOf(ensureConfig());
    const results: unknown[] = [];
    for (const operation of operations) results.push(await this.#run(operation, scopeId));
    return results as OperationResults<Op>;
  }

  async #run(operation: Operation, scopeId: string): Promise<unknown> {
    const call = <T>(verb: string, body: object): Promise<T> =>
      this.#memory.client.post(`/api/items/${verb}`, scopeId, body);
    if ("namespacePrefix" in operation) {
      const { namespacePrefix: namespace_prefix, ...search } = operation;
      return (await call<{ items: WireItem[] }>("search", { namespace_prefix, ...search })).items.map(itemOf);
    }
    if (!("key" in operation)) {
      return (await call<{ namespaces: string[][] }>("namespaces", namespaceQuery(operation))).namespaces;
    }
    const address = { namespace: operation.namespace, key: operation.key };
    if (!("value" in operation)) {
      const { item } = await call<{ item: WireItem | null }>("get", address);
      return item && itemOf(item);
    }
    if (operation.value === null) await call("delete", address);
    else await call("put", { ...address, value_json: JSON.stringify(operation.value) });
    return undefined;
  }
}

// A graph puts its store behind a queue that is drained outside the run, where the run's scope is unknown and all
// tenants would share one. LangGraph has no option against that, so a CortexStore's operations, and no other store's,
// skip the queue and stay in the node that made them. `batch` refuses any that still come through it.
interface Queue {
  store: BaseStore;
  enqueueOperation(operation: Operation): Promise<unknown>;
}

const queue = AsyncBatchedStore.prototype as unknown as Queue;
const enqueue = queue.enqueueOperation;
queue.enqueueOperation = async function (this: Queue, operation) {
  return this.store instanceof CortexStore ? (await this.store.batch([operation]))[0] : enqueue.call(this, operation);
};
