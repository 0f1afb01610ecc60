// Bundles each file in libraries/ from npm into static/vendor/, with the licences.
// With --check it writes nothing, and fails if the committed copies differ.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = "static/vendor";

const { outputFiles, metafile } = await build({
  entryPoints: ["libraries/*.js"],
  outdir,
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
  write: false,
  banner: { js: "// Made by `npm run vendor` in console/. See LICENSES.txt beside this file." },
});

async function licence(folder) {
  const { name, version } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  return `=== ${name} ${version} ===\n\n${await readFile(join(folder, "LICENSE"), "utf8")}`;
}

const folders = Object.keys(metafile.inputs).flatMap(
  (input) => input.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const licences = await Promise.all([...new Set(folders)].sort().map(licence));
const files = [...outputFiles, { path: join(outdir, "LICENSES.txt"), text: licences.join("\n") }];

for (const { path, text } of files) {
  if (!process.argv.includes("--check")) {
    await mkdir(outdir, { recursive: true });
    await writeFile(path, text);
  } else if (text !== (await readFile(path, "utf8"))) {
    console.error(`${path} is out of date: run \`npm run vendor\``);
    process.exitCode = 1;
  }
}
