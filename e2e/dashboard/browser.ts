import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

/** One Chromium for the tests of a file, which fail without it. Returns a function that opens a URL in a new profile. */
export function browserForFile() {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM_BIN ?? "/usr/bin/chromium" });
  });
  afterAll(() => browser?.close());

  /** The test also fails on a script error, a breach of the content security policy, or a request to another origin. */
  return async (url, options = {}) => {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const faults: string[] = [];
    const requested: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    page.on("request", (request) => requested.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect([...faults, ...requested.filter((each) => new URL(each).origin !== new URL(url).origin)]).toEqual([]);
    });
    await page.goto(url);
    const named = (role) => (name) => page.getByRole(role, { name, exact: typeof name === "string" });
    return {
      page,
      requested,
      button: named("button"),
      link: named("link"),
      region: named("region"),
      /** Waits until the text is on the screen. */
      sees: (text, within = page) => within.getByText(text).first().waitFor(),
      visit: (name) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click(),
      confirm: (name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click(),
      /** With `SCREENSHOTS` set to a folder, saves the page there in light, dark and narrow, for a person to look at. */
      async shot(name) {
        if (!process.env.SCREENSHOTS) return;
        await page.waitForTimeout(500);
        for (const [look, width, colorScheme] of [
          ["narrow", 380, "light"],
          ["dark", 1280, "dark"],
          ["light", 1280, "light"],
        ] as const) {
          await page.setViewportSize({ width, height: 720 });
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${look}.png`, fullPage: true });
        }
      },
      async search(query) {
        await page.getByRole("searchbox").fill(query);
        await page.keyboard.press("Enter");
      },
    };
  };
}
