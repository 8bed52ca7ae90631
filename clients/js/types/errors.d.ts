/** @typedef {import("../types/api.js").components["schemas"]["Failure"]} Failure */
/** @typedef {Failure["code"]} ErrorCode */
/** Every failure of a call. `code` says which, and is `unavailable` if no server answered. */
export class TamisError extends Error {
    /**
     * @param {Failure} failure
     * @param {{ response?: Response, cause?: unknown }} [origin]
     */
    constructor({ code, message, retryable, details, advice }: Failure, { response, cause }?: {
        response?: Response;
        cause?: unknown;
    });
    /** @type {ErrorCode} */
    code: ErrorCode;
    retryable: boolean;
    details: {
        [key: string]: unknown;
    };
    /** What to do next, as a code and its values. */
    advice: {
        code: string;
        values: {
            [key: string]: unknown;
        };
        cause: string;
        warning?: number | null;
    } | null | undefined;
    status: number | undefined;
    /** The server's log has the request under this id. */
    requestId: string | undefined;
}
export type Failure = import("../types/api.js").components["schemas"]["Failure"];
export type ErrorCode = Failure["code"];
