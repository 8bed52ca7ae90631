/**
 * @param {any[]} results
 * @param {string[]} asked The fields that come first, even if no result has them.
 * @returns {Record<string, unknown>[]}
 */
export function rowsOf(results: any[], asked: string[]): Record<string, unknown>[];
