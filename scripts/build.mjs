// Bundles every file in an entries/ folder into static/built/, beside the third-party files that we serve.
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

const out = "static/built";
const entries = (folder, ending = "") =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);
const bundle = (entryPoints, folder, format) =>
  build({
    entryPoints,
    outdir: `${out}/${folder}`,
    format,
    bundle: true,
    minify: true,
    target: "es2020",
    loader: { ".css": folder === "tracker" ? "text" : "css" },
  });

rmSync(out, { recursive: true, force: true });
await Promise.all([
  bundle(entries("tracker_js/entries", ".script.ts"), "tracker", "iife"),
  bundle(entries("tracker_js/entries", ".module.ts"), "tracker", "esm"),
  bundle(entries("pages_js/entries"), "pages", "esm"),
]);
cpSync("node_modules/@mediapipe/face_mesh", `${out}/face_mesh`, { recursive: true });
