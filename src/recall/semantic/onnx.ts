// The native library that runs the local model. Its package has 98 MB of binaries for six platforms, so it is not a
// dependency: `cortex model pull` installs it beside the model, and keeps this platform's binary.
import { exec, execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "../../system/environment.js";
import { attempt, CortexError, messageOf } from "../../system/errors.js";

/** Stored vectors are this version's. Later ones are several times larger. */
const VERSION = "1.17.0";
const PACKAGE = "onnxruntime-node";
/** The size of its package. */
export const ONNX_DOWNLOAD_BYTES = 32_286_374;

const MANIFEST = { private: true, dependencies: { [PACKAGE]: VERSION } };
const LOCK = {
  lockfileVersion: 3,
  packages: {
    "": MANIFEST,
    "node_modules/onnxruntime-common": {
      version: VERSION,
      integrity: "sha512-Vq1remJbCPITjDMJ04DA7AklUTnbYUp4vbnm6iL7ukSt+7VErH0NGYfekRSTjxxurEtX7w41PFfnQlE6msjPJw==",
    },
    "node_modules/onnxruntime-node": {
      version: VERSION,
      integrity: "sha512-pRxdqSP3a6wtiFVkVX1V3/gsEMwBRUA9D2oYmcN3cjF+j+ILS+SIY2L7KxdWapsG6z64i5rUn8ijFZdIvbojBg==",
      dependencies: { "onnxruntime-common": VERSION },
    },
  },
};

/** A container may share the folder with a host of another platform. */
const installFolder = (modelFolder: string): string =>
  join(modelFolder, `onnx-${VERSION}-${process.platform}-${process.arch}`);
const packageIn = (folder: string): string => join(folder, "node_modules", PACKAGE);

/** The package's folder: beside the model, or else beside Cortex, as in a checkout. */
export function findOnnx(modelFolder: string): string | undefined {
  const pulled = packageIn(installFolder(modelFolder));
  if (existsSync(pulled)) return pulled;
  return attempt(() => {
    const manifest = createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`);
    return JSON.parse(readFileSync(manifest, "utf8")).version === VERSION ? dirname(manifest) : undefined;
  });
}

/** Why the package does not load, if it does not. A bad binary can end the process that tries. */
function faultOf(folder: string): Promise<string | undefined> {
  return promisify(execFile)(process.execPath, ["-e", "require(process.argv[1])", folder], { windowsHide: true }).then(
    () => undefined,
    (error) => /^\w*Error.*/m.exec(error.stderr ?? "")?.[0] ?? messageOf(error),
  );
}

async function dropOtherPlatforms(folder: string): Promise<void> {
  let level = join(folder, "bin", "napi-v3");
  for (const own of [process.platform, process.arch]) {
    for (const other of existsSync(level) ? readdirSync(level) : [])
      if (other !== own) await rm(join(level, other), { recursive: true });
    level = join(level, own);
  }
}

/** The user's own npm knows their registry, proxy and credentials. It checks the hashes, and runs no script. */
async function install(folder: string, env: Environment): Promise<void> {
  await writeFile(join(folder, "package.json"), JSON.stringify(MANIFEST));
  await writeFile(join(folder, "package-lock.json"), JSON.stringify(LOCK));
  // Through a shell, since on Windows npm is a script.
  const command =
    "npm ci --prefix . --ignore-scripts --no-audit --no-fund --no-update-notifier --fetch-retries=1 --loglevel=error";
  await promisify(exec)(command, { cwd: folder, env, windowsHide: true }).catch((error) => {
    const cause = String(error.stderr).trim().split("\n").slice(0, 4).join("\n") || messageOf(error);
    const advice = 'It needs npm and its registry. Run "cortex model pull" to try again.';
    throw new CortexError("unavailable", `could not install ${PACKAGE}, which runs the model. ${advice}\n${cause}`);
  });
}

/** Installs the library unless one that loads is there. `starting` is called first if so. */
export async function pullOnnx(modelFolder: string, env: Environment, starting: () => void): Promise<void> {
  const present = findOnnx(modelFolder);
  if (present && !(await faultOf(present))) return;
  starting();
  await mkdir(modelFolder, { recursive: true });
  const work = await mkdtemp(join(modelFolder, "onnx.part-"));
  // `mkdtemp` makes a folder that only its owner can read, and a server's account may be another.
  const fresh = join(work, "new");
  try {
    await mkdir(fresh);
    await install(fresh, env);
    await dropOtherPlatforms(packageIn(fresh));
    const fault = await faultOf(packageIn(fresh));
    if (fault) {
      const advice = "It needs macOS, Windows, or Linux with glibc. Elsewhere, name an API in embeddings.url.";
      throw new CortexError(
        "unavailable",
        `${PACKAGE}, which runs the model, does not load here (${fault}). ${advice}`,
      );
    }
    await rm(installFolder(modelFolder), { recursive: true, force: true });
    await rename(fresh, installFolder(modelFolder));
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
