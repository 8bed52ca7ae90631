// The HTTP API, and the key that this browser holds for it.

const KEY = "tamis.key";

export const session = {
  mode: {},
  get key() {
    return localStorage.getItem(KEY);
  },
  /** Reloads, so that nothing which one account saw is left for the next. */
  restart(key) {
    if (key) localStorage.setItem(KEY, key);
    else localStorage.removeItem(KEY);
    location.reload();
  },
};

export class ApiError extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export async function call(method, path, body, key = session.key) {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  if (key) headers.set("Authorization", `Bearer ${key}`);
  const request = { method, headers, body: body && JSON.stringify(body) };
  const response = await fetch(`.${path}`, request).catch(() => {
    const message = "The server did not answer. Check that it is running, and try again.";
    throw new ApiError({ code: "unavailable", message });
  });
  if (response.status === 204) return null;
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  // Under /v1/auth, a 401 is about the password.
  const isSignedOut = response.status === 401 && !path.startsWith("/v1/auth/");
  if (isSignedOut && key && key === session.key) session.restart(null);
  const message = `The server answered ${response.status}, with no reason.`;
  throw new ApiError(reply?.error ?? { code: "unavailable", message });
}

export const get = (path) => call("GET", path);
export const post = (path, body) => call("POST", path, body);
export const remove = (path) => call("DELETE", path);

export const pageOf = (path, cursor, limit = 50) =>
  get(`${path}?limit=${limit}${cursor ? `&cursor=${cursor}` : ""}`);
