// Bundles the pages into the folder named on the command line.
import { cpSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2];
cpSync("pages", outdir, { recursive: true });
await build({
  entryPoints: {
    hud: "src/play/main.ts",
    scores: "src/scores.ts",
    admin: "src/admin/main.ts",
    replay: "src/replay/main.ts",
  },
  outdir,
  bundle: true,
  minify: true,
  target: "es2020",
  legalComments: "eof",
  logLevel: "warning",
});
