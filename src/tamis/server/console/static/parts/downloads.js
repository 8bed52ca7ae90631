import { h } from "./dom.js";
import { leaves } from "./format.js";

const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
const NUMBER = /^[-+]?\d+([.,]\d+)?$/;
const OWN_COLUMNS = ["url", "error"];

export function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function cell(value) {
  if (value == null) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  // A spreadsheet would run a page's text as a formula.
  const safe =
    typeof value === "string" && FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return `"${safe.replaceAll('"', '""')}"`;
}

function rowsOf({ url, error, data, metadata, markdown }) {
  if (error)
    return [
      new Map([
        ["url", url],
        ["error", `${error.code}: ${error.message}`],
      ]),
    ];
  const records = [data ?? { title: metadata.title, markdown }].flat();
  return (records.length ? records : [{}]).map((record) => {
    const own = leaves(record).map(([name, value]) => [
      OWN_COLUMNS.includes(name) ? `data.${name}` : name,
      value,
    ]);
    return new Map([["url", url], ...own]);
  });
}

/** The lines of a CSV file with a row for each record of each result. */
export function csv(results) {
  const rows = results.flatMap(rowsOf);
  const columns = [...new Set(["url", ...rows.flatMap((row) => [...row.keys()])])];
  const lines = [columns, ...rows.map((row) => columns.map((name) => row.get(name)))];
  return ["\ufeff", ...lines.map((cells) => `${cells.map(cell).join(",")}\r\n`)];
}
