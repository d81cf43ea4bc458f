import { defineConfig } from "vitest/config";

// Time limits only catch hangs; speed is measured in bench/.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["{src,test,plugins,bench}/**/*.test.ts"],
          setupFiles: ["test/isolate.ts"],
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
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      },
    ],
  },
});
