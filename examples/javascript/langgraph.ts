// A LangGraph agent that knows what the coding hosts know about the repository that it runs in.
import { MemorySaver } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { CortexStore, cortexRecall, cortexTools } from "cortex-context/langgraph";
import { echoModel } from "./echo-model.js";

const agent = createReactAgent({
  llm: echoModel(),
  preModelHook: cortexRecall({ timeoutMs: 20_000 }),
  tools: cortexTools(),
  store: new CortexStore(),
  checkpointer: new MemorySaver(),
});

const question = process.argv[2] ?? "Which port does the staging database use?";
const { messages } = await agent.invoke(
  { messages: [{ role: "user", content: question }] },
  { configurable: { thread_id: "1" } },
);
console.log(messages.at(-1)?.text);
