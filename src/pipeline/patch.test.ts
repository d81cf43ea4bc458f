import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePatch } from "./patch.js";

const PATCH = `*** Begin Patch
*** Update File: src/a b.ts
*** Move to: ../moved.ts
@@ function f
 kept
-old
+new
+newer
 kept
-gone
*** End of File
  *** Delete File: /etc/x${" "}
*** Add File: n.md
+*** Delete File: only text
+
*** End Patch`;

test.each([PATCH, PATCH.replaceAll("\n", "\r\n"), `<<'EOF'\n${PATCH}\nEOF\n`])(
  "finds every file and edit (%#)",
  (patch) => {
    const edits = [
      { before: "old", after: "new\nnewer" },
      { before: "gone", after: "" },
    ];
    expect(parsePatch(patch, "/work/app")).toEqual([
      { path: "/work/app/src/a b.ts", op: "modify", movedTo: "/work/moved.ts", edits },
      { path: "/etc/x", op: "delete", edits: [] },
      { path: "/work/app/n.md", op: "write", edits: [{ before: "", after: "*** Delete File: only text\n\n" }] },
    ]);
  },
);

test("a new file's content comes back whole, whatever it holds", () => {
  const line = fc.oneof(fc.string(), fc.constantFrom(...PATCH.split("\n")));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const patch = `*** Begin Patch\n*** Add File: f\n${lines.map((text) => `+${text}\n`).join("")}*** End Patch\n`;
      const after = lines.map((text) => `${text}\n`).join("");
      expect(parsePatch(patch, "/")).toEqual([{ path: "/f", op: "write", edits: [{ before: "", after }] }]);
    }),
  );
});
