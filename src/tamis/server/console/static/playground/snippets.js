// One scrape, written for other tools. The key is named, never included.

const shell = (text) =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function literal(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value)
    .map((pair) => pair.map(literal).join(": "))
    .join(", ")}}`;
}

function curl({ server, needsKey, request, fileName }) {
  const lines = [`curl ${shell(`${server}/v1/scrape`)}`, "-H 'Content-Type: application/json'"];
  if (needsKey) lines.push('-H "Authorization: Bearer $TAMIS_API_KEY"');
  if (!fileName) return [...lines, `-d ${shell(JSON.stringify(request))}`].join(" \\\n  ");
  const opening = JSON.stringify({ ...request, file: "" }).slice(0, -2);
  const body = `{ printf %s ${shell(opening)}\n  base64 < ${shell(`./${fileName}`)} | tr -d '\\n'; printf '"}'; }`;
  return `${body} |\n${[...lines, "--data-binary @-"].join(" \\\n  ")}`;
}

function python({ server, request, fileName }) {
  const given = Object.entries(request).map(
    ([name, value]) => `${snakeCase(name)}=${literal(value)}`,
  );
  if (fileName) given.unshift(`file=Path(${literal(fileName)}).read_bytes()`);
  return [
    ...(fileName ? ["from pathlib import Path", ""] : []),
    "from tamis import Tamis",
    "",
    `with Tamis(${literal(server)}) as tamis:`,
    "    reply = tamis.scrape(",
    ...given.map((argument) => `        ${argument},`),
    "    )",
    `    print(reply.${request.fields || request.list ? "data" : "markdown"})`,
  ].join("\n");
}

function cli({ server, request, fileName }) {
  const { url, fields = {}, list, render, onlyMainContent, maxAgeMs } = request;
  const named = ([name, type]) =>
    type === "string" && !name.includes(":") ? name : `${name}:${type}`;
  const flags = [
    fileName && url && `--url ${shell(url)}`,
    ...Object.entries(fields).map((field) => `-f ${shell(named(field))}`),
    list && "--list",
    render && `--render ${render}`,
    onlyMainContent === false && "--whole-page",
    maxAgeMs === 0 && "--max-age-ms 0",
  ].filter(Boolean);
  const lines = [
    `TAMIS_URL=${shell(server)}`,
    `tamis scrape ${shell(fileName ? `./${fileName}` : url)}`,
    flags.join(" "),
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

export const SNIPPETS = { curl, Python: python, CLI: cli };
