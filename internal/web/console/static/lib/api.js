// Calls the HTTP API.

import { parse } from "./json.js";

/** An answer that is no success. Its status is 0 if there was no answer at all. */
export class Problem extends Error {
  constructor({ status, detail, fault }) {
    super(detail);
    Object.assign(this, { status, fault });
  }
}

/** The token lasts as long as the tab. */
export const token = {
  get: () => sessionStorage.getItem("bpelrun.token"),
  set: (secret) => sessionStorage.setItem("bpelrun.token", secret),
  forget: () => sessionStorage.removeItem("bpelrun.token"),
};

/** `signIn` is the address at which a user signs in through the server's identity provider, or null if it has none.
 * `user` is the name that this tab shows, for which alone a session may act. */
export const provider = { signIn: null, user: null };

/** A template tag that escapes each value as one segment of a path. */
export function path(strings, ...values) {
  return String.raw({ raw: strings }, ...values.map(encodeURIComponent));
}

/** Adds the parameters that are not empty. */
export function withQuery(address, query = {}) {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return text ? `${address}?${text}` : address;
}

/** Returns the Response, or throws a Problem. An action names the `revision` that the user saw of what it changes. */
export async function request(method, address, { query, body, type, signal, revision, headers = {} } = {}) {
  if (revision) headers["If-Match"] = `"${revision}"`;
  if (type) headers["Content-Type"] = type;
  // The session's cookie counts only with this header, which a page of another origin cannot send.
  headers["Bpelrun-Console"] = provider.user && address !== "v1/me" ? `user=${encodeURIComponent(provider.user)}` : "1";
  // A header's value is bytes.
  if (token.get()) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token.get()))}`;
  let response;
  try {
    response = await fetch(withQuery(address, query), { method, headers, body, signal, cache: "no-store" });
  } catch {
    throw new Problem({ status: 0, detail: "The server does not answer." });
  }
  if (address === "v1/me") provider.signIn = response.headers.get("Bpelrun-Sign-In");
  if (response.ok) return response;
  const { status, statusText } = response;
  if (response.headers.get("Content-Type")?.startsWith("application/problem+json")) {
    throw new Problem(parse(await response.text()));
  }
  throw new Problem({ status, detail: `The server answered ${status} ${statusText}.` });
}

/** Returns the answer's JSON, or null if it has none. */
export async function call(method, address, options) {
  const response = await request(method, address, options);
  return response.status === 204 ? null : parse(await response.text());
}

export const get = (address, query) => call("GET", address, { query });
