// Runs tests/js/*.test.ts with Node's test runner, which cannot load TypeScript itself before Node 22.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = ".cache/js-tests";
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ["tests/js/*.test.ts"],
  outdir,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
const files = readdirSync(outdir).map((name) => `${outdir}/${name}`);
process.exit(spawnSync(process.execPath, ["--test", ...files], { stdio: "inherit" }).status ?? 1);
