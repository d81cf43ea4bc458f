import { expect, test } from "vitest";
import { tempServer } from "../../../test/support/server.js";

test.each(["POST /api/observations", "PUT /api/observations/1", "PATCH /api/observations/1"])(
  "%s says when it masked something, and only then",
  async (request) => {
    const { api } = await tempServer();
    const send = async (to, content) =>
      (await api(...to.split(" "), { scope_id: "s", title: "Staging", content })).body;
    await send("POST /api/observations", "Connect through the bastion");
    expect(await send(request, "Connect with mysql -uroot -phunter22 shop")).toMatchObject({
      content: "Connect with mysql -uroot -p[REDACTED] shop",
      note: "1 secret or private part was stored as [REDACTED].",
    });
    expect(await send(request, "Connect with mysql -uroot -p[REDACTED] staging")).not.toHaveProperty("note");
  },
);
