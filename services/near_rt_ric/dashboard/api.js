// Calls to the RIC. Paths are relative, so that the page also works under a proxy's prefix.

import { askForToken, token } from "./token.js";

const READ_TIMEOUT_MS = 4000;
const CHANGE_TIMEOUT_MS = 60000;

/** The RIC answered, and said no. */
export class Refusal extends Error {
  constructor(status, detail) {
    super(typeof detail === "string" ? detail : `HTTP status ${status}`);
    this.status = status;
  }
}

/** Tags for paths, as in ric`xapps/${name}`, in which each value stays one segment. */
export const [ric, a1] = ["ric/v1/", "A1-P/v2/"].map(
  (prefix) =>
    (parts, ...values) =>
      prefix + String.raw(parts, ...values.map(encodeURIComponent)),
);

/** Leaves out what is empty. */
export function withQuery(path, values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""));
  return query.size ? `${path}?${query}` : path;
}

export async function read(path) {
  return (await call(path, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) })).json();
}

/** Sends a file as it is and any other body as JSON. Asks for the token until the RIC takes it or the user gives up. */
export async function change(method, path, body) {
  const isFile = body instanceof Blob;
  const headers = body === undefined ? {} : { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const request = { method, headers, body: isFile ? body : JSON.stringify(body) };
  for (;;) {
    try {
      return await call(path, { ...request, signal: AbortSignal.timeout(CHANGE_TIMEOUT_MS) });
    } catch (error) {
      if (error.status !== 401 || !(await askForToken())) throw error;
    }
  }
}

/** A plain link could not carry the token. */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await call(path, {})).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function call(path, request) {
  const headers = { ...request.headers, ...(token() && { Authorization: `Bearer ${token()}` }) };
  const response = await fetch(path, { ...request, headers, cache: "no-store" });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.detail);
}
