import { basename } from "node:path";
import { expect, test } from "vitest";
import { tempCli } from "./support/cli.js";
import { git, tempDir, tempRepo, writeFiles } from "./support/home.js";

const SHARED = "git:example.com/org/shop";

test.each([
  ["an SSH alias", "git@work:org/shop.git"],
  ["insteadOf", "o:shop"],
  ["port 443", "ssh://git@ssh.example.com:443/org/shop.git"],
  ["a fork", "git@example.com:me/my-shop.git", "git@work:org/shop.git"],
])("a clone through %s is told where the data is, and joins it", async (_, origin, upstream?) => {
  const cli = tempCli();
  writeFiles(cli.env.HOME, {
    ".ssh/config": "Host work\n  HostName example.com\n",
    ".gitconfig": '[url "https://example.com/org/"]\n  insteadOf = o:\n',
  });
  await cli.json(["save", "Herons", "They nest in March.", "--scope", SHARED]);
  const cwd = tempRepo(origin);
  if (upstream) git(cwd, "remote", "add", "upstream", upstream);
  const { stdout } = await cli.run(["search", "herons"], { cwd });
  const join = /To join them: cortex (.*)/.exec(stdout)[1].split(" ");
  expect(stdout).not.toContain("March");
  expect(await cli.json(join, { cwd })).toMatchObject({ into: SHARED });
  expect((await cli.run(["search", "herons"], { cwd })).stdout).toContain("March");
});

test("a name that this machine has no data under is offered too", async () => {
  const cwd = tempRepo("ssh://git@ssh.example.com:443/org/shop.git");
  expect((await tempCli().run(["scope"], { cwd })).stdout).toContain(`Other clones may use ${SHARED}.`);
});

test("a folder's scope is shown with the folder's name", async () => {
  const [cli, cwd] = [tempCli(), tempDir()];
  await cli.json(["save", "Herons", "They nest in March."], { cwd });
  expect((await cli.run(["scope", "list"])).stdout).toContain(`(${basename(cwd)})`);
  expect((await cli.run(["search", "zebra"], { cwd })).stdout).toContain(`(${basename(cwd)})`);
});
