// Bundles every file in an entries/ folder into static/built/, beside the third-party files that we serve.
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

const out = "static/built";
const bundle = (entryPoints, folder, format) =>
  build({
    entryPoints,
    outdir: `${out}/${folder}`,
    format,
    bundle: true,
    minify: true,
    target: "es2020",
    loader: { ".css": folder === "tracker" ? "text" : "css" },
    logOverride: { "empty-glob": "silent" },
  });

rmSync(out, { recursive: true, force: true });
await Promise.all([
  bundle(["tracker_js/entries/*.script.ts"], "tracker", "iife"),
  bundle(["tracker_js/entries/*.module.ts"], "tracker", "esm"),
  bundle(["pages_js/entries/*"], "pages", "esm"),
]);
cpSync("node_modules/@mediapipe/face_mesh", `${out}/face_mesh`, { recursive: true });
