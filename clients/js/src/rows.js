// Results as flat rows, with the columns that the Python SDK and the command line give.

const OWN = ["url", "fetchedAt", "error"];
const FORMATS = [
  "markdown", "chunks", "text", "html", "rawHtml", "links", "images", "structured", "screenshot",
];

/**
 * @param {any[]} results
 * @param {string[]} asked The fields that come first, even if no result has them.
 * @returns {Record<string, unknown>[]}
 */
export function rowsOf(results, asked) {
  const placed = results.flatMap((result) => {
    /** @type {number[]} */
    const places = result.inputs ?? [result.position ?? Number.MAX_SAFE_INTEGER];
    return places.map((place) => ({ place, result }));
  });
  const rows = placed.sort((a, b) => a.place - b.place).flatMap(({ result }) => cellsOf(result));
  const seen = [...new Set([...asked, ...rows.flatMap(({ data }) => [...data.keys()])])];
  /** @param {string} name */
  const isNullObject = (name) =>
    seen.some((other) => other.startsWith(`${name}.`)) &&
    rows.every(({ data }) => data.get(name) == null);
  const fields = seen.filter((name) => !isNullObject(name));
  const formats = [...new Set(rows.flatMap(({ page }) => [...page.keys()]))];
  return rows.map(({ result, page, data }) =>
    Object.fromEntries([
      ["url", result.url],
      ...formats.map((name) => [fields.includes(name) ? `page.${name}` : name, page.get(name) ?? null]),
      ...fields.map((name) => [OWN.includes(name) ? `data.${name}` : name, data.get(name) ?? null]),
      ["fetchedAt", result.meta?.fetchedAt ?? null],
      ["error", result.error ? `${result.error.code}: ${result.error.message}` : null],
    ]),
  );
}

/** @param {any} result */
function cellsOf(result) {
  const formats = FORMATS.filter((name) => name in result);
  const title = formats.length && !("data" in result) ? ["title"] : [];
  const page = new Map([...title, ...formats].map((name) => [name, result[name] ?? result.metadata[name]]));
  /** @type {any[]} */
  const records = Array.isArray(result.data) ? result.data : [result.data];
  // A page that was named has a row even if its list is empty, so that it is accounted for.
  const needsRow = !records.length && (result.inputs || page.size || result.error);
  return (needsRow ? [{}] : records).map((record) => ({ result, page, data: new Map(flattened(record ?? {}, "")) }));
}

/**
 * @param {object} record
 * @param {string} prefix
 * @returns {[string, unknown][]}
 */
function flattened(record, prefix) {
  return Object.entries(record).flatMap(([name, value]) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? flattened(value, `${prefix}${name}.`)
      : [[prefix + name, value]],
  );
}
