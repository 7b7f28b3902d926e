// Ranks with Pagefind's own search script. Engine, in engines.go, has the arguments.
import fs from "node:fs";

const bundle = process.argv[3];
globalThis.fetch = async (url) => new Response(fs.readFileSync(bundle + "/" + String(url).split("?")[0].split("/pagefind/").pop()));
fs.copyFileSync(bundle + "/pagefind.js", bundle + "/pagefind.mjs");
const pagefind = await import(bundle + "/pagefind.mjs");
await pagefind.options({ basePath: "/pagefind/", baseUrl: "/" });
for (const query of fs.readFileSync(0, "utf8").trimEnd().split("\n")) {
  const { results } = await pagefind.search(query);
  const hits = await Promise.all(results.slice(0, 10).map((result) => result.data()));
  console.log(hits.map((hit) => hit.url).join("\t"));
}
