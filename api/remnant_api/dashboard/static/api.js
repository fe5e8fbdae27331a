// Calls to the service, and the token that they carry.

const TOKEN = "remnant.token";
// Relative, so that the dashboard also works behind a proxy that adds a prefix.
const ROOT = new URL("../../", import.meta.url);
const TIMEOUT_MS = 60_000;

export const serviceUrl = ROOT.href.replace(/\/$/, "");

export class ApiError extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

const given = (fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => ![null, undefined, ""].includes(value)));

async function send(method, path, { query = {}, body, credential, answers = [] } = {}) {
  const url = new URL(path, ROOT);
  url.search = new URLSearchParams(given(query));
  const token = credential ?? localStorage.getItem(TOKEN) ?? "";
  let response;
  try {
    response = await fetch(url, {
      method,
      headers: { "X-API-Key": token, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    throw new ApiError(`The service at ${serviceUrl} does not answer. Check that it is running.`);
  }
  if (response.status === 204) return null;
  const answer = await response.json().catch(() => null);
  if (answer && (response.ok || answers.includes(response.status))) return answer;
  if (response.status === 401 && !credential && token === localStorage.getItem(TOKEN)) {
    localStorage.removeItem(TOKEN);
  }
  if (response.status === 401 && !credential) dispatchEvent(new Event("signed-out"));
  throw new ApiError(answer?.error ?? `The answer was not Remnant's (status ${response.status}).`, response.status);
}

export const get = (path, query) => send("GET", `api/v1${path}`, { query });
export const post = (path, body) => send("POST", `api/v1${path}`, { body });
export const patch = (path, body) => send("PATCH", `api/v1${path}`, { body });
export const remove = (path) => send("DELETE", `api/v1${path}`);
export const retrieve = (fields) => post("/retrieve", given(fields));
export const health = () => send("GET", "health", { answers: [503] });

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** Trades a link's code or an API key for a token. Only the token is kept. */
export async function signIn(credential) {
  if (!/^[!-~]+$/.test(credential)) throw new ApiError("That is neither an API key nor a sign-in link.", 401);
  const { secret } = await send("POST", "api/v1/dashboard/tokens", { credential });
  localStorage.setItem(TOKEN, secret);
}

export async function signOut() {
  try {
    await remove("/dashboard/token");
  } finally {
    localStorage.removeItem(TOKEN);
  }
}
