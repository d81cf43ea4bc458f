// Saves a decision in this repository's scope, and prints what an agent would be given for a question about it.
import { CortexClient, projectScope } from "cortex-context/client";

const cortex = new CortexClient();
const scope = projectScope();

await cortex.save(scope, { title: "Staging database", content: "Staging listens on port 6543.", type: "decision" });
const { content } = await cortex.context(scope, "Which port does the staging database use?");
console.log(content);
