import { expect, test } from "vitest";
import { whatIsLeft } from "./unfinished.js";

test.each([
  "Routes and webhooks remain; a view deadlocks",
  "Ported the schema. The refund path is still to do.",
  "Done with the models.\n\n**Remaining:**\n- routes\n- webhooks",
  "I moved 3 of the 5 handlers. I haven't touched the admin ones yet.",
  "The parser is in, but two tests still fail.",
  "I couldn't get the migration to run on Postgres.",
  "That covers the API. What's left is the UI.",
  "The worker still needs retry handling.",
  "Step 1 is in place. Want me to continue with step 2?",
  "Refunds are not implemented yet.",
  "Two of the five endpoints are migrated; the other three are untouched.",
  "The migration is incomplete: orders has no backfill.",
  "I did the API. Next steps: wire up the UI.",
  "That leaves the webhooks and the admin page.",
  "I only got as far as the models.",
  "The models are in. I'll do the webhooks next.",
  "- [x] schema\n- [ ] routes",
  "Migré el esquema, pero faltan las rutas.",
  "模型已迁移，还剩路由和回调。",
])("work is left after %j", (reply) => expect(whatIsLeft(reply)).not.toEqual([]));

test.each([
  "Done. All tests pass.",
  "The public API remains unchanged, and the old flag still works.",
  "Everything is ported; nothing remains.",
  "No failing tests remain.",
  "Remaining: none.",
  "That leaves the public API unchanged.",
  "Shipped. Next steps: you may want to tag a release.",
  "I moved the button to the left.",
  "Two tests still fail, but they are unrelated to this change.",
  "If it still fails, clear the cache.",
  "You will still need to set the key in production.",
  "Fixed it. Would you like me to add a test?",
  "It prints:\n```\nTODO:\n3 left.\n```",
  'The banner now says "2 items remain."',
  "Listo, no queda nada pendiente.",
])("no work is left after %j", (reply) => expect(whatIsLeft(reply)).toEqual([]));
