import type { Case, Cases } from "./case.js";

const address = { namespace: ["notes"], key: "deploy" };

const onItem = (needs: Case["needs"], fields: object): Case => ({
  needs,
  by: "scope",
  async request({ scope, secret, admin }) {
    await admin("POST", "/api/items/put", {
      scope_id: scope,
      ...address,
      value_json: JSON.stringify({ place: secret }),
    });
    return { body: { scope_id: scope, ...fields } };
  },
});

export const cases: Cases = {
  "POST /api/items/put": onItem("write", { ...address, value_json: "{}" }),
  "POST /api/items/get": onItem("read", address),
  "POST /api/items/delete": onItem("write", address),
  "POST /api/items/search": onItem("read", { namespace_prefix: ["notes"], query: "deploy" }),
  "POST /api/items/namespaces": onItem("read", {}),
};
