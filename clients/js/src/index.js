import { TamisError } from "./errors.js";
import { rowsOf } from "./rows.js";

export { TamisError };

/** @import { InputOf, Method, PathOf, Paths, ReplyOf } from "./routes.js" */
/** @typedef {import("../types/api.js").components["schemas"]} Schemas */
/** @typedef {import("./errors.js").ErrorCode} ErrorCode */
/** @typedef {{ signal?: AbortSignal }} CallOptions */
/** @typedef {CallOptions & { idempotencyKey?: string }} JobOptions */

const DEFAULT_URL = "http://127.0.0.1:8470";
const POLL_MS = 500;

export class Tamis {
  #url;
  #apiKey;

  /** @param {{ url?: string, apiKey?: string }} [options] By default TAMIS_URL and TAMIS_API_KEY. */
  constructor({ url, apiKey } = {}) {
    const env = /** @type {any} */ (globalThis).process?.env ?? {};
    this.#url = (url ?? (env.TAMIS_URL || DEFAULT_URL)).replace(/\/+$/, "");
    this.#apiKey = apiKey ?? env.TAMIS_API_KEY;
  }

  /**
   * One page, as Markdown or as the `fields` asked for.
   * @param {Schemas["ScrapeRequest"]} body
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["ScrapeReply"]>}
   */
  scrape(body, options) {
    return this.request("post", "/v1/scrape", { body, ...options });
  }

  /**
   * Makes an extractor from the right values for some pages.
   * @param {Schemas["TeachRequest"]} body
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["Extractor"]>}
   */
  teach(body, options) {
    return this.request("post", "/v1/extractors", { body, ...options });
  }

  /**
   * How often each of an extractor's fields was filled on real pages, and the last failures.
   * @param {string} id
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["ExtractorHealth"]>}
   */
  extractorHealth(id, options) {
    return this.request("get", "/v1/extractors/{id}/health", { path: { id }, ...options });
  }

  /**
   * @param {Schemas["MapRequest"]} body
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["MapReply"]>}
   */
  map(body, options) {
    return this.request("post", "/v1/map", { body, ...options });
  }

  /**
   * @param {Schemas["SearchRequest"]} body
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["SearchReply"]>}
   */
  search(body, options) {
    return this.request("post", "/v1/search", { body, ...options });
  }

  /**
   * @param {Schemas["WatchRequest"]} body
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["Watch"]>}
   */
  watch(body, options) {
    return this.request("post", "/v1/watches", { body, ...options });
  }

  /**
   * Starts a crawl; `results` reads it.
   * @param {Schemas["CrawlRequest"]} body
   * @param {JobOptions} [options]
   * @returns {Promise<Schemas["Job"]>}
   */
  crawl(body, { idempotencyKey, signal } = {}) {
    return this.request("post", "/v1/crawls", {
      body,
      header: { "idempotency-key": idempotencyKey },
      signal,
    });
  }

  /**
   * Starts a batch; `results` reads it.
   * @param {Schemas["BatchRequest"]} body
   * @param {JobOptions} [options]
   * @returns {Promise<Schemas["Job"]>}
   */
  batch(body, { idempotencyKey, signal } = {}) {
    return this.request("post", "/v1/batches", {
      body,
      header: { "idempotency-key": idempotencyKey },
      signal,
    });
  }

  /**
   * @param {string} id
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["Job"]>}
   */
  job(id, options) {
    return this.request("get", "/v1/jobs/{id}", { path: { id }, ...options });
  }

  /**
   * Each of a job's results once, as they come, until it ends. A page that failed has `error`.
   * @param {string} id
   * @param {CallOptions & { pageSize?: number }} [options]
   * @returns {AsyncGenerator<Schemas["PageResult"] | Schemas["PageFailure"], void>}
   */
  async *results(id, { pageSize: limit = 100, signal } = {}) {
    /** @type {string | null} */
    let cursor = "0";
    while (cursor !== null) {
      /** @type {Schemas["JobResults"]} */
      const page = await this.request("get", "/v1/jobs/{id}/results", {
        path: { id },
        query: { cursor, limit },
        signal,
      });
      yield* page.results;
      cursor = page.nextCursor;
      if (cursor !== null && page.results.length < limit)
        await new Promise((go) => setTimeout(go, POLL_MS));
    }
  }

  /**
   * Waits for a job, and gives a flat row for each record, in the order of the input or the list.
   * @param {string | { id: string }} job
   * @param {CallOptions} [options]
   * @returns {Promise<Record<string, unknown>[]>}
   */
  async records(job, { signal } = {}) {
    const results = [];
    for await (const result of this.results(idOf(job), { pageSize: 500, signal }))
      results.push(result);
    const { fields = [] } = await this.job(idOf(job), { signal });
    return rowsOf(results, fields.map(({ name }) => name));
  }

  /**
   * Tries an ended job's retryable pages again. Their new results replace their failures.
   * @param {string | { id: string }} job
   * @param {CallOptions} [options]
   * @returns {Promise<Schemas["Job"]>}
   */
  retry(job, options) {
    return this.request("post", "/v1/jobs/{id}/retry", { path: { id: idOf(job) }, ...options });
  }

  /**
   * Any route that answers in JSON, by its method and its path in the OpenAPI document.
   * @template {Method} M
   * @template {PathOf<M>} P
   * @param {M} method
   * @param {P} route
   * @param {{} extends InputOf<Paths[P][M]> ? [input?: InputOf<Paths[P][M]>] : [input: InputOf<Paths[P][M]>]} input
   * @returns {Promise<ReplyOf<Paths[P][M]>>}
   */
  async request(method, route, ...input) {
    const { path, query, header, body, signal } = /** @type {any} */ (input[0] ?? {});
    const url = new URL(this.#url + route.replace(/\{(\w+)\}/g, (_, name) => segment(path[name])));
    url.search = new URLSearchParams(given(query)).toString();
    const headers = new Headers(given(header));
    if (body) headers.set("content-type", "application/json");
    if (this.#apiKey) headers.set("authorization", `Bearer ${this.#apiKey}`);
    const request = { method: method.toUpperCase(), headers, body: JSON.stringify(body), signal };
    let response, reply;
    try {
      response = await fetch(url, request);
      reply = response.status === 204 ? undefined : await response.json();
    } catch (cause) {
      signal?.throwIfAborted();
      throw new TamisError(unavailable(url), { response, cause });
    }
    if (!response.ok)
      throw new TamisError(reply?.error?.code ? reply.error : unavailable(url), { response });
    return reply;
  }
}

/** @param {object} [values] */
const given = (values = {}) => Object.entries(values).filter(([, value]) => value != null);

/** @param {string | { id: string }} job */
const idOf = (job) => (typeof job === "string" ? job : job.id);

/** @param {string} id */
function segment(id) {
  // A URL would resolve these to another route, escaped or not.
  if (/^\.{0,2}$/.test(id)) throw new TypeError(`${JSON.stringify(id)} is not an id.`);
  return encodeURIComponent(id);
}

/**
 * @param {URL} url
 * @returns {Schemas["Failure"]}
 */
function unavailable({ origin }) {
  const message = `No Tamis server answered at ${origin}. Start one with \`tamis serve\`, or set TAMIS_URL.`;
  return { code: "unavailable", message, retryable: true, details: {} };
}
