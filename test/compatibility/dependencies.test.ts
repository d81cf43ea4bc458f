// The command is bundled, so most packages are needed only to build it. The modules of `exports` are not bundled.
import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import { expect, test } from "vitest";
import { ENTRIES, manifest, typesOf, withoutComments } from "./declarations.js";

function packagesImportedBy(entry, read) {
  const files = new Set([entry]);
  const packages = [];
  for (const file of files) {
    for (const [, path] of read(file).matchAll(/(?:^(?:(?:import|export) .* from|import) |import\()"([^"]+)"/gm)) {
      if (path.startsWith(".")) files.add(resolve(dirname(file), path));
      else if (!isBuiltin(path)) packages.push(/^(@[^/]+\/)?[^/]+/.exec(path)[0]);
    }
  }
  return packages;
}

test("what the exported modules and their types import is installed with the package", () => {
  const imported = ENTRIES.flatMap(({ file }) => [
    ...packagesImportedBy(file, withoutComments),
    ...packagesImportedBy(file, (each) => withoutComments(typesOf(each))),
  ]);
  const installed = { ...manifest.dependencies, ...manifest.peerDependencies };
  expect(imported).toContain("zod");
  expect(imported.filter((name) => !(name in installed))).toEqual([]);
});
