export { TamisError };
export class Tamis {
    /** @param {{ url?: string, apiKey?: string }} [options] By default TAMIS_URL and TAMIS_API_KEY. */
    constructor({ url, apiKey }?: {
        url?: string;
        apiKey?: string;
    });
    /**
     * One page, as Markdown or as the `fields` asked for.
     * @param {Schemas["ScrapeRequest"]} body
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["ScrapeReply"]>}
     */
    scrape(body: Schemas["ScrapeRequest"], options?: CallOptions): Promise<Schemas["ScrapeReply"]>;
    /**
     * Makes an extractor from the right values for some pages.
     * @param {Schemas["TeachRequest"]} body
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["Extractor"]>}
     */
    teach(body: Schemas["TeachRequest"], options?: CallOptions): Promise<Schemas["Extractor"]>;
    /**
     * How often each of an extractor's fields was filled on real pages, and the last failures.
     * @param {string} id
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["ExtractorHealth"]>}
     */
    extractorHealth(id: string, options?: CallOptions): Promise<Schemas["ExtractorHealth"]>;
    /**
     * @param {Schemas["MapRequest"]} body
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["MapReply"]>}
     */
    map(body: Schemas["MapRequest"], options?: CallOptions): Promise<Schemas["MapReply"]>;
    /**
     * @param {Schemas["SearchRequest"]} body
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["SearchReply"]>}
     */
    search(body: Schemas["SearchRequest"], options?: CallOptions): Promise<Schemas["SearchReply"]>;
    /**
     * @param {Schemas["WatchRequest"]} body
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["Watch"]>}
     */
    watch(body: Schemas["WatchRequest"], options?: CallOptions): Promise<Schemas["Watch"]>;
    /**
     * Starts a crawl; `results` reads it.
     * @param {Schemas["CrawlRequest"]} body
     * @param {JobOptions} [options]
     * @returns {Promise<Schemas["Job"]>}
     */
    crawl(body: Schemas["CrawlRequest"], { idempotencyKey, signal }?: JobOptions): Promise<Schemas["Job"]>;
    /**
     * Starts a batch; `results` reads it.
     * @param {Schemas["BatchRequest"]} body
     * @param {JobOptions} [options]
     * @returns {Promise<Schemas["Job"]>}
     */
    batch(body: Schemas["BatchRequest"], { idempotencyKey, signal }?: JobOptions): Promise<Schemas["Job"]>;
    /**
     * @param {string} id
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["Job"]>}
     */
    job(id: string, options?: CallOptions): Promise<Schemas["Job"]>;
    /**
     * Each of a job's results once, as they come, until it ends. A page that failed has `error`.
     * @param {string} id
     * @param {CallOptions & { pageSize?: number }} [options]
     * @returns {AsyncGenerator<Schemas["PageResult"] | Schemas["PageFailure"], void>}
     */
    results(id: string, { pageSize: limit, signal }?: CallOptions & {
        pageSize?: number;
    }): AsyncGenerator<Schemas["PageResult"] | Schemas["PageFailure"], void>;
    /**
     * Waits for a job, and gives a flat row for each record, in the order of the input or the list.
     * @param {string | { id: string }} job
     * @param {CallOptions} [options]
     * @returns {Promise<Record<string, unknown>[]>}
     */
    records(job: string | {
        id: string;
    }, { signal }?: CallOptions): Promise<Record<string, unknown>[]>;
    /**
     * Tries an ended job's retryable pages again. Their new results replace their failures.
     * @param {string | { id: string }} job
     * @param {CallOptions} [options]
     * @returns {Promise<Schemas["Job"]>}
     */
    retry(job: string | {
        id: string;
    }, options?: CallOptions): Promise<Schemas["Job"]>;
    /**
     * Any route that answers in JSON, by its method and its path in the OpenAPI document.
     * @template {Method} M
     * @template {PathOf<M>} P
     * @param {M} method
     * @param {P} route
     * @param {{} extends InputOf<Paths[P][M]> ? [input?: InputOf<Paths[P][M]>] : [input: InputOf<Paths[P][M]>]} input
     * @returns {Promise<ReplyOf<Paths[P][M]>>}
     */
    request<M extends Method, P extends PathOf<M>>(method: M, route: P, ...input: {} extends InputOf<Paths[P][M]> ? [input?: InputOf<Paths[P][M]>] : [input: InputOf<Paths[P][M]>]): Promise<ReplyOf<Paths[P][M]>>;
    #private;
}
export type Schemas = import("../types/api.js").components["schemas"];
export type ErrorCode = import("./errors.js").ErrorCode;
export type CallOptions = {
    signal?: AbortSignal;
};
export type JobOptions = CallOptions & {
    idempotencyKey?: string;
};
import { TamisError } from "./errors.js";
import type { Method } from "./routes.js";
import type { PathOf } from "./routes.js";
import type { Paths } from "./routes.js";
import type { InputOf } from "./routes.js";
import type { ReplyOf } from "./routes.js";
