import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Time limits only catch hangs; speed is measured in bench/.
export default defineConfig({
  test: {
    // The default leaves one core free, but most of these tests wait for other processes.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      {
        test: {
          name: "unit",
          include: ["{src,test,bench}/**/*.test.ts"],
          setupFiles: ["test/isolate.ts"],
          // A worker loads the program once for all its files. So a test replaces a function with `vi.spyOn`, which is
          // undone, and never a module with `vi.mock`.
          isolate: false,
          // Many of these wait for a disk, a child process or one of Cortex's own deadlines.
          maxWorkers: Math.max(3, availableParallelism()),
          restoreMocks: true,
          unstubEnvs: true,
          unstubGlobals: true,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: "e2e",
          include: ["e2e/**/*.test.ts"],
          exclude: ["**/node_modules/**"],
          setupFiles: ["test/isolate.ts"],
          // Projects with different numbers of workers cannot run side by side.
          sequence: { groupOrder: 1 },
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      },
    ],
  },
});
