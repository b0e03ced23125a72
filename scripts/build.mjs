// Bundles every file in an entries/ folder into static/built/, beside the third-party files that we serve.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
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
// The face model's package names Apache-2.0 but has no copy of it.
cpSync("node_modules/typescript/LICENSE", `${out}/licences/face_mesh.txt`);
cpSync("node_modules/@picocss/pico/LICENSE.md", `${out}/licences/pico.txt`);

// The server sends a file's .gz twin to browsers that take it.
for (const name of readdirSync(out, { recursive: true }).filter((name) => /\.(js|css|wasm)$/.test(name))) {
  writeFileSync(`${out}/${name}.gz`, gzipSync(readFileSync(`${out}/${name}`)));
}
