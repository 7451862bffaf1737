import { rm } from "node:fs/promises";
import { build } from "esbuild";

const shared = { bundle: true, minify: true, outdir: "dist", logLevel: "warning" };

await rm("dist", { recursive: true, force: true });
await build({
  ...shared,
  entryPoints: ["src/host/extension.ts"],
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await build({
  ...shared,
  entryPoints: [
    { in: "src/page/chat/main.tsx", out: "chat" },
    { in: "src/page/context/main.tsx", out: "context" },
    { in: "src/styles/chat.css", out: "chat" },
    { in: "src/styles/context.css", out: "context" },
  ],
  target: "chrome132",
  loader: { ".ttf": "file" },
});
