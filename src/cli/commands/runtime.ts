import { once } from "node:events";
import { json } from "node:stream/consumers";
import { setFlagsFromString } from "node:v8";
import { Option } from "commander";
import { loadConfig, loadUsableConfig } from "../../config/load.js";
import { isDisabled, RUN_VARIABLES } from "../../config/run.js";
import { localToken } from "../../config/token.js";
import { HOST_PROFILES } from "../../hosts/registry.js";
import { ensureRuntime, killIfHung, START_AREA, stopRuntime } from "../../runtime/control.js";
import { codeOf } from "../../system/errors.js";
import { fileLog } from "../../system/log.js";
import type { Cli, CommandGroup } from "../command.js";
import { addTeamCommands, serveTeam } from "./team.js";

/** Resolves with the name of the first signal that asks the process to end. */
function untilSignalled(): Promise<string> {
  return Promise.race(["SIGTERM", "SIGINT", "SIGHUP"].map((name) => once(process, name).then(() => name)));
}

async function serveLocally(cli: Cli, { auto = false, auth }: { auto?: boolean; auth: boolean }): Promise<void> {
  // This process idles for most of its life. Left to itself, V8 holds on to some 35 MB that it does not use.
  setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=25");
  const log = fileLog(cli.paths.log);
  const signalled = untilSignalled();
  const { startLocalServer } = await import("../../http/local-server.js");
  const server = await startLocalServer(cli.env, { auto, noAuth: !auth, bulkProcess: true }).catch((error) => {
    // Nobody reads the stderr of an auto-started runtime. Losing the race to another one is no failure.
    if (auto && codeOf(error) !== "conflict") log.failure(START_AREA, error);
    throw error;
  });
  // One hook's stray promise must not take the guards away from every open session.
  process.on("unhandledRejection", (error) => log.failure("runtime", error));
  // A write past a limit on file size then fails as on a full disk, where the signal would end the process.
  process.on("SIGXFSZ", () => undefined);
  process.on("uncaughtException", (error) => log.failure("runtime", error));
  for (const warning of loadUsableConfig(cli.env).warnings) cli.progress(`warning: ${warning}`);
  for (const name of RUN_VARIABLES.filter((variable) => cli.env[variable])) {
    cli.progress(`warning: ${name} does not reach hosts from here; set it for the host, or in ${cli.paths.configFile}`);
  }
  cli.progress(`Cortex is listening on ${server.url}, with its data in ${cli.paths.database}`);
  if (!auto) process.stdout.write(`Dashboard: ${server.dashboardLink()}\n`);
  log.info("runtime", "started", { pid: process.pid, url: server.url });

  const reason = await Promise.race([signalled, server.runtime.finished]);
  log.info("runtime", "stopping", { pid: process.pid, reason });
  await server.close();
}

export const runtimeCommands: CommandGroup = (program) => {
  program
    .command("serve")
    .description("run the runtime in the foreground; with CORTEX_DATABASE_URL, the team server")
    .option("--no-auth", "let older clients on this machine call the data routes without a token")
    .addOption(new Option("--auto").hideHelp())
    .run(async (cli, options: { auto?: boolean; auth: boolean }) => {
      // A runtime that a host starts is always the local one, even if the environment names a team database.
      const isTeam = !options.auto && loadConfig(cli.env).config.database.url !== undefined;
      await (isTeam ? serveTeam(cli, options, untilSignalled()) : serveLocally(cli, options));
      // Exit explicitly: a timer left by a user's hook would keep the process alive.
      process.exit();
    });

  program
    .command("stop")
    .description("end the runtime")
    .run(async (cli) => {
      const pid = await stopRuntime(cli.paths);
      return {
        json: { stopped: pid !== undefined, pid },
        text: pid ? `Stopped the runtime (pid ${pid}).` : "The runtime is not running.",
      };
    });

  const tokenCommand = program
    .command("token")
    .description("print the local API token, or manage a team server's tokens")
    .run(async (cli) => {
      const token = localToken(loadConfig(cli.env).config, cli.paths);
      return { json: { token }, text: token };
    });
  addTeamCommands(program, tokenCommand);

  program
    .command("mcp")
    .description("serve MCP over stdio, for the project in the working directory")
    .option("--tools <profile>", "core, agent or all; or a comma-separated list of tools", "core")
    .examples("cortex mcp --tools=agent", "cortex mcp list")
    .run(async (cli, { tools }: { tools: string }) => {
      const { serveMcpOverStdio, serveNothing } = await import("../../mcp/stdio.js");
      if (isDisabled(cli.env)) return serveNothing(untilSignalled());
      // A host may start its servers in another folder, and then names the project in a variable.
      const named = HOST_PROFILES.map(({ folders }) => folders.placeholders && cli.env[folders.placeholders.project]);
      const project = cli.project(named.find(Boolean));
      const cortex = (await import("../../runtime/cortex.js")).cortexOnDemand(cli.env, project);
      await serveMcpOverStdio(cortex, project, tools, untilSignalled()).finally(() => cortex.close());
      return undefined;
    });

  // For plugins.
  program.command("ensure", { hidden: true }).run(async (cli) => {
    const { url, record } = await ensureRuntime(cli.env);
    return { json: { url, pid: Number(record.pid) }, text: "" };
  });
  program
    .command("check-rules <host> <pid> [cause]", { hidden: true })
    .run(async (cli, host: string, pid: string, cause?: string) => {
      cli.servesHost = true;
      const { standIn } = await import("../../runtime/stand-in.js");
      const sender = { host, pid: Number(pid), env: cli.env };
      const reply = await standIn(await cli.cortex(), sender, await json(process.stdin), cause);
      return { json: reply, text: JSON.stringify(reply) };
    });
  program.command("recover [host]", { hidden: true }).run(async (cli, host?: string) => {
    cli.servesHost = true;
    const keep = async (name: string): Promise<void> => {
      const { keepMissed } = await import("../../runtime/stand-in.js");
      await keepMissed(await cli.cortexForAgents(), name, await json(process.stdin));
    };
    const replace = async (): Promise<unknown> => (await killIfHung(cli.paths)) && ensureRuntime(cli.env);
    for (const outcome of await Promise.allSettled([host && keep(host), replace()]))
      if (outcome.status === "rejected") fileLog(cli.paths.log).failure("recovery", outcome.reason);
    return undefined;
  });
  program
    .command("log-failure <area> <message>", { hidden: true })
    .run(async (cli, area: string, message: string) => void fileLog(cli.paths.log).failure(area, message));
};
