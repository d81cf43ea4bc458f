import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { imageMeta } from "image-meta";
import { PNG } from "pngjs";
import { describe, expect, onTestFinished, test } from "vitest";
import { ClaudeCode, createWorld, edit, HOSTS, mcp, native, OpenCode, read, shell, write } from "./harness/index.js";

const lastResult = (request) => request.results.at(-1);
const anchorOf = (request, line) => lastResult(request).match(new RegExp(`(\\d+#\\w{6})\\|${line}`))[1];
const count = (text, part) => text.split(part).length - 1;

describe.each(HOSTS)("tool hooks on $label", ({ label, drive }) => {
  test("an edit goes through read, anchors, a stale anchor, a retry and the comment check", async () => {
    const world = await createWorld({ config: { profile: "strict", ...(label !== "opencode" && { hashline: true }) } });
    const cwd = world.repo("app", { "a.ts": "let count = 0;\r\ncount += 2;\r\n", "unread.ts": "kept\n" });
    const filePath = `${cwd}/a.ts`;
    const host = drive(world);
    await host.setup();
    const anchoredEdit = (args) => (label === "opencode" ? native("edit", args) : mcp("cortex", "cortex_edit", args));
    const replace = (pos) =>
      anchoredEdit({ filePath, edits: [{ op: "replace", pos, lines: ["// Increment the count", "count++;"] }] });

    const { requests, last } = await host.run({
      cwd,
      prompt: "count by one",
      script: [
        label === "opencode" ? read("a.ts") : mcp("cortex", "cortex_read", { filePath }),
        (request) => {
          world.write(filePath, "let count = 0;\r\ncount += 3;\r\n");
          return replace(anchorOf(request, "count \\+= 2"));
        },
        (request) => replace(anchorOf(request, "count \\+= 3")),
        anchoredEdit({ filePath: `${cwd}/unread.ts`, delete: true }),
        "Done.",
      ],
    });
    expect(lastResult(requests[2])).toContain("Stale anchors at line 2");
    // Codex reports no failed MCP call to hooks, so there the error has to say it.
    expect(requests[2].text).toContain(label === "codex" ? "anchors to retry with" : "Retry the edit with the fresh");
    expect(lastResult(requests[3])).toContain("-count += 3;");
    expect(requests[3].text).toContain('"a.ts:2" restates the code');
    expect(world.read(filePath)).toBe("let count = 0;\r\n// Increment the count\r\ncount++;\r\n");
    expect(lastResult(last)).toContain("you have not read it");
    expect(world.read(`${cwd}/unread.ts`)).toBe("kept\n");
  });

  test("guards the host's own tools, and gives each folder's context once", async () => {
    const world = await createWorld({ config: { hashline: false, truncation: { max_tokens: 500 } } });
    const cwd = world.repo("app", {
      "sub/a.ts": "one\ntwo\n",
      "sub/AGENTS.md": "MARK_AGENTS",
      "sub/README.md": "MARK_README",
      ".claude/rules/ts.md": "---\npaths: ['**/*.ts']\n---\nMARK_CLAUDE",
      ".cursor/rules/ts.mdc": "---\nglobs: *.ts\n---\nMARK_CURSOR",
      "CLAUDE.md": "Be brief.",
    });
    const file = `${cwd}/sub/a.ts`;
    const host = drive(world);
    await host.setup();

    const { requests, last } = await host.run({
      cwd,
      prompt: "ulw tidy up",
      script: [
        write("sub/a.ts", "lost\n"),
        read("sub/a.ts"),
        () => {
          world.write(file, "one\ntwo\ntheirs\n");
          return edit("sub/a.ts", "two", "2");
        },
        read("sub/a.ts"),
        edit("sub/a.ts", "two", "// Added a digit\n2"),
        shell("sed -i.bak s/one/1/ sub/a.ts"),
        edit("sub/a.ts", "theirs", "ours"),
        edit("sub/a.ts", "absent", "x"),
        shell("seq 1 1900"),
        shell("cat sub/a.ts"),
        shell("git add -p </dev/null; git var GIT_EDITOR"),
        "Done.",
      ],
    });
    expect(lastResult(requests[1])).toContain("you have not read it");
    expect(lastResult(requests[3])).toContain("has changed since you read it");
    expect(world.read(file)).toBe("1\n// Added a digit\n2\nours\n");
    const marks = [
      "MARK_AGENTS",
      "MARK_README",
      "MARK_CLAUDE",
      "MARK_CURSOR",
      "narrates the change",
      "interactive git add",
    ];
    expect(marks.map((mark) => [mark, count(last.text, mark)])).toEqual(marks.map((mark) => [mark, 1]));
    expect(last.text).toContain("The text to replace is not in the file");
    expect(last.text.includes("Use the read tool")).toBe(label !== "codex");
    if (label === "codex") return;
    expect(lastResult(last)).toMatch(/^true$/m);
    expect(lastResult(requests[9])).toMatch(/^1\n2\n.*Cortex left out.*\n1900$/ms);
    const [, saved] = lastResult(requests[9]).match(/The whole output is in (\S+);/);
    expect(world.read(saved)).toContain("\n1500\n");
  });
});

test("on OpenCode: the git prefix keeps a denial, and images, fetches, writes and arguments are handled", async () => {
  const world = await createWorld({ config: { profile: "strict", task_system: true } });
  const cwd = world.repo("app", { "a.txt": "one\ntwo\n" });
  writeFileSync(`${cwd}/wide.png`, PNG.sync.write(new PNG({ width: 3136, height: 200 })));
  const loop = createServer((_request, response) => response.writeHead(302, { location: "/again" }).end());
  await new Promise<void>((listening) => loop.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void loop.close());
  const host = new OpenCode(world);
  const { models } = host.config.provider.scripted;
  models.claude = { ...models.m1, attachment: true, modalities: { input: ["text", "image"], output: ["text"] } };
  host.config.permission = { bash: { "*": "deny", "git var *": "allow" } };
  await host.setup();

  const { requests, last } = await host.run({
    cwd,
    prompt: "look around",
    model: "scripted/claude",
    script: [
      shell("git tag forbidden"),
      shell("git var GIT_EDITOR"),
      read("a.txt"),
      write("a.txt", "one\n"),
      native("webfetch", { url: `http://127.0.0.1:${loop.address().port}/`, format: "text" }),
      native("glob", { wrong: 1 }),
      native("todowrite", { todos: [] }),
      read("wide.png"),
      "Done.",
    ],
  });
  expect(existsSync(`${cwd}/.git/refs/tags/forbidden`)).toBe(false);
  expect(lastResult(requests[2])).toMatch(/^true$/m);
  expect(lastResult(requests[4])).toContain("(+0 -1)");
  expect(requests[5].text).toContain("redirects without end");
  expect(requests[6].text).toContain("Check them against its schema");
  expect(lastResult(requests[7])).toContain("todowrite is off here");
  expect(last.raw).toContain("one to three tool calls");
  expect(imageMeta(Buffer.from(last.raw.match(/iVBOR[\w+/=]+/)[0], "base64"))).toMatchObject({
    width: 1568,
    height: 100,
  });
});

test("on Claude Code: the agent's tmux sessions end with its session, and no other", async () => {
  const world = await createWorld({ config: { tmux: { enabled: true } } });
  const tmux = (...args) => world.exec("tmux", ["-S", `${world.root}/tmux`, ...args]);
  onTestFinished(async () => void (await tmux("kill-server")));
  const host = new ClaudeCode(world);
  await host.setup();
  const start = (name) => shell(`tmux -S ${world.root}/tmux new -d -s ${name} sleep 120`);
  const { last } = await host.run({
    cwd: world.repo("app"),
    prompt: "serve",
    script: [start("kept"), start("cortex-dev"), "Done."],
  });
  expect(last.text).toContain("Your open tmux sessions: cortex-dev.");
  await expect.poll(async () => (await tmux("ls", "-F", "#S")).stdout, { timeout: 10_000 }).toBe("kept\n");
});
