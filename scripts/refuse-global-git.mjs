// Runs before the build in `prepare`. In `npm install --global GIT_URL`, npm hands `--global` on to the install that
// should fetch the build tools. That one then fetches none, and replaces the half-installed package with a link to a
// temporary clone. Nothing in a package can repair this, so say what works.
if (process.env.npm_config_global === "true" && process.env._PACOTE_NO_PREPARE_) {
  console.error(
    "npm cannot build a package while it installs it globally from git. Pack it first:\n" +
      '  npm install --global "./$(npm pack --silent GIT_URL)"',
  );
  process.exit(1);
}
