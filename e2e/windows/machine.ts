// A Windows machine under Wine, with the packed package installed as npm would install it there.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT, VERSION } from "../../src/config/package.js";
import { writeFiles } from "../../test/support/home.js";

/** A space and a letter outside ASCII, as many users' folders have. */
const USER = "Zoë Q";
export const HOME = `C:\\users\\${USER}`;
export const PACKAGE = `${HOME}\\npm\\node_modules\\cortex-context`;
export const NODE_FOLDER = "C:\\Program Files\\nodejs";
const REGISTRY_SETTING = /^(npm_config_(registry|cafile)|node_extra_ca_certs|https?_proxy|no_proxy)$/i;
const TIMEOUT_MS = 120_000;

function required(name) {
  if (!process.env[name]) throw new Error(`${name} is not set; .ci/run installs what it names`);
  return process.env[name];
}

async function install(folder) {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => REGISTRY_SETTING.test(name))),
    // npm picks the dependencies that fit the Node which runs it.
    PATH: `${required("CORTEX_TEST_NODE24_BIN")}:${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: join(folder, "packer"),
    npm_config_update_notifier: "false",
  };
  const npm = (...args) => promisify(execFile)("npm", [...args, "--ignore-scripts"], { cwd: folder, env });
  // Packed from a copy without its scripts, since npm would run `prepare` and build again.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
  const built = writeFiles(join(folder, "built"), { "package.json": manifest });
  for (const name of ["dist", "plugins"]) cpSync(join(PACKAGE_ROOT, name), join(built, name), { recursive: true });
  await npm("pack", built);
  await npm("install", "--os=win32", "--cpu=x64", "--no-audit", "--prefix=npm", `./cortex-context-${VERSION}.tgz`);
}

export async function windowsMachine() {
  const folder = mkdtempSync(join(tmpdir(), "cortex-wine-"));
  const base = {
    PATH: "/usr/bin:/bin",
    HOME: folder,
    USER,
    LANG: "C.UTF-8",
    WINEPREFIX: join(folder, "prefix"),
    WINEPATH: NODE_FOLDER,
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
    CORTEX_HTTP_PORT: "0",
  };
  /** The Linux path of one on drive C. */
  const local = (path) => join(base.WINEPREFIX, "drive_c", path.slice(3).replaceAll("\\", "/"));
  let runs = 0;

  /** Node under Wine cannot use a Unix pipe, so its input and output are files. */
  async function run(argv, { cwd = folder, input = "", env = {} } = {}) {
    const files = writeFiles(join(folder, `run-${++runs}`), { 0: input, 1: "", 2: "" });
    const stdio = ["r", "w", "w"].map((flags, at) => openSync(join(files, String(at)), flags));
    const child = spawn(argv[0], argv.slice(1), { cwd, env: { ...base, ...env }, stdio, timeout: TIMEOUT_MS });
    const [code] = await once(child, "exit");
    stdio.forEach((descriptor) => void closeSync(descriptor));
    const [stdout, stderr] = ["1", "2"].map((name) => readFileSync(join(files, name), "utf8"));
    if (code !== 0) throw new Error(`${argv.join(" ")} exited with ${code}\n${stdout}\n${stderr}`);
    return stdout;
  }

  mkdirSync(base.WINEPREFIX);
  const close = async () => {
    await run(["wineserver", "--kill"]).catch(() => undefined);
    await run(["wineserver", "--wait"]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    // Without a server that stays, Wine boots again for each command.
    await run(["wineserver", "--persistent=600"]);
    await Promise.all([run(["wine", "winecfg", "-v", "win10"]), install(folder)]);
  } catch (error) {
    await close();
    throw error;
  }
  cpSync(join(folder, "npm"), local(`${HOME}\\npm`), { recursive: true });
  cpSync(import.meta.dirname, local("C:\\tests"), { recursive: true });
  symlinkSync(required("CORTEX_TEST_WINDOWS_NODE"), local(NODE_FOLDER));

  const node = (args, { cwd = HOME, program = `${NODE_FOLDER}\\node.exe`, ...options } = {}) =>
    run(["wine", program, ...args], { ...options, cwd: local(cwd) });
  return {
    local,
    close,
    /** Runs a command with `--json`, and returns its value. */
    cortex: async (args, options = {}) =>
      JSON.parse(await node([`${PACKAGE}\\dist\\cli\\main.js`, ...args, "--json"], options)),
    /** Has host.mjs do `job`, and returns what it saw. */
    asHost: async (job, options = {}) =>
      JSON.parse(await node(["C:\\tests\\host.mjs"], { ...options, input: JSON.stringify(job) })),
  };
}
