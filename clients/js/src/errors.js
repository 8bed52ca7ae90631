/** @typedef {import("../types/api.js").components["schemas"]["Failure"]} Failure */
/** @typedef {Failure["code"]} ErrorCode */

/** Every failure of a call. `code` says which, and is `unavailable` if no server answered. */
export class TamisError extends Error {
  /**
   * @param {Failure} failure
   * @param {{ response?: Response, cause?: unknown }} [origin]
   */
  constructor({ code, message, retryable, details, advice }, { response, cause } = {}) {
    super(message, cause ? { cause } : {});
    this.name = "TamisError";
    /** @type {ErrorCode} */
    this.code = code;
    this.retryable = retryable;
    this.details = details;
    /** What to do next, as a code and its values. */
    this.advice = advice;
    this.status = response?.status;
    /** The server's log has the request under this id. */
    this.requestId = response?.headers.get("x-request-id") ?? undefined;
  }
}
