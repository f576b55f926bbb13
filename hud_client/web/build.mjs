// Bundles the pages and the library into the folder named on the command line.
import { cpSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2];
const shared = { outdir, bundle: true, minify: true, target: "es2020", legalComments: "eof", logLevel: "warning" };
const pages = { hud: "play/main", scores: "scores", admin: "admin/main", replay: "replay/main" };
cpSync("pages", outdir, { recursive: true });
await build({ ...shared, entryPoints: Object.entries(pages).map(([out, name]) => ({ in: `src/${name}.ts`, out })) });
await build({ ...shared, entryPoints: { rezhorde: "src/lib/index.ts" }, format: "esm" });
