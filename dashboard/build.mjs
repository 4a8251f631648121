// Writes dist/, which the server embeds. With --check, fails if dist/ is not what the sources give.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const bundled = Object.entries(packages)
  .filter(([path, { dev, devOptional }]) => path && !dev && !devOptional)
  .map(([path, { version, license }]) => `${path.replace("node_modules/", "")} ${version} (${license})`);

const { outputFiles } = await build({
  entryPoints: ["src/app.tsx", "src/app.css", "src/index.html", "src/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: `/*! Includes ${bundled.join(", ")}. */` },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  outdir: "dist",
  write: false,
});

mkdirSync("dist", { recursive: true });
for (const { path, contents } of outputFiles) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, contents);
  } else if (!readFileSync(path).equals(contents)) {
    console.error(`${path} is stale; run \`make dashboard\` and commit the result`);
    process.exitCode = 1;
  }
}
