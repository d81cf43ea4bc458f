// A LangChain agent that remembers its conversations, and a retriever over the same memory.
import { CortexRetriever, cortexMiddleware } from "cortex-context/langchain";
import { createAgent } from "langchain";
import { echoModel } from "./echo-model.js";

const options = { scopeId: "example:travel", timeoutMs: 20_000 };
const agent = createAgent({ model: echoModel(), middleware: [cortexMiddleware({ ...options, capture: true })] });

await agent.invoke({ messages: [{ role: "user", content: "On trains I want a window seat." }] });

const documents = await new CortexRetriever(options).invoke("Which seat on trains?");
for (const { metadata, pageContent } of documents) console.log(`${metadata.author}: ${pageContent}`);
