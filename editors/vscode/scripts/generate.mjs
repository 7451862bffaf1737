// Writes src/protocol.ts from the server's JSON Schema. With --check it only compares.
import { readFile, writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";

const source = new URL("../../../docs/protocol.schema.json", import.meta.url);
const target = new URL("../src/protocol.ts", import.meta.url);
const { $defs, methods, version } = JSON.parse(await readFile(source, "utf8"));

const record = (properties, description) => ({
  type: "object",
  description,
  properties,
  required: Object.keys(properties),
});

const table = (title, sender, kind) => ({
  title,
  ...record(
    Object.fromEntries(
      Object.entries(methods)
        .filter(([, method]) => method.sender === sender && method.kind === kind)
        .map(([name, { params, result, description }]) => [
          name,
          record(result ? { params, result } : { params }, description),
        ]),
    ),
  ),
});

// A reference with a description of its own would be generated as a second, numbered type.
for (const definition of Object.values($defs)) {
  for (const field of Object.values(definition.properties ?? {})) {
    if (field.$ref) delete field.description;
  }
}

const protocol = record({
  clientRequests: table("ClientRequests", "client", "request"),
  clientNotifications: table("ClientNotifications", "client", "notification"),
  serverRequests: table("ServerRequests", "server", "request"),
  serverNotifications: table("ServerNotifications", "server", "notification"),
});
const text = await compile({ ...protocol, $defs }, "Protocol", {
  additionalProperties: false,
  bannerComment: `// Generated from docs/protocol.schema.json by \`npm run generate\`. Do not edit.

export const PROTOCOL_VERSION = ${version};`,
});

if (!process.argv.includes("--check")) {
  await writeFile(target, text);
} else if (text !== (await readFile(target, "utf8"))) {
  console.error("src/protocol.ts is out of date. Run `npm run generate`.");
  process.exitCode = 1;
}
