// Calls to the RIC's REST interface.

import { askForToken, token } from "./token.js";

const TIMEOUT_MS = 4000;

/** The RIC answered, and said no. */
export class Refusal extends Error {
  constructor(status, detail) {
    super(typeof detail === "string" ? detail : `HTTP status ${status}`);
    this.status = status;
  }
}

export function read(...path) {
  return call("GET", path);
}

/** Asks for the token until the RIC takes the change or the user gives up. */
export async function change(method, ...path) {
  for (;;) {
    try {
      return await call(method, path);
    } catch (error) {
      if (error.status !== 401 || !(await askForToken())) throw error;
    }
  }
}

async function call(method, path) {
  // Relative, so that the page also works under a proxy's prefix.
  const response = await fetch(`ric/v1/${path.map(encodeURIComponent).join("/")}`, {
    method,
    headers: token() ? { Authorization: `Bearer ${token()}` } : {},
    cache: "no-store",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.detail);
}
