import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../../test/support/home.js";

/** A new certificate authority, in `file`, and a server's certificate from it for a name such as `IP:127.0.0.1`. */
export function privateAuthority(name: string) {
  const cwd = tempDir();
  const make = (stem, ...more) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${stem}.key`];
    execFileSync("openssl", ["req", "-x509", ...key, "-out", `${stem}.crt`, "-subj", `/CN=${stem}`, ...more], {
      cwd,
      stdio: "pipe",
    });
  };
  make("authority");
  const extensions = [`subjectAltName=${name}`, "basicConstraints=CA:FALSE"].flatMap((each) => ["-addext", each]);
  make("server", "-CA", "authority.crt", "-CAkey", "authority.key", ...extensions);
  const [cert, key] = ["server.crt", "server.key"].map((each) => readFileSync(join(cwd, each), "utf8"));
  return { file: join(cwd, "authority.crt"), cert, key };
}
