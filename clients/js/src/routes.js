// Types only: what each route of the OpenAPI document takes and gives.

/** @typedef {import("../types/api.js").paths} Paths */
/** @typedef {"get" | "post" | "put" | "patch" | "delete"} Method */

/**
 * @template {Method} M
 * @typedef {{ [P in keyof Paths]: Paths[P][M] extends object ? P : never }[keyof Paths]} PathOf
 */

/**
 * @template Route
 * @typedef {Route extends { requestBody: { content: { "application/json": infer B } } } ? { body: B }
 *   : Route extends { requestBody?: { content: { "application/json": infer B } } } ? { body?: B }
 *   : {}} BodyOf
 */

/**
 * @template Route
 * @typedef {(Route extends { parameters: infer P } ? Omit<P, "cookie"> : {})
 *   & BodyOf<Route> & { signal?: AbortSignal }} InputOf
 */

/**
 * @template Route
 * @typedef {Route extends { responses: infer R }
 *   ? R[keyof R & (200 | 201 | 202)] extends { content: { "application/json": infer J } }
 *     ? (204 extends keyof R ? undefined : J) : never
 *   : never} ReplyOf
 */

export {};
