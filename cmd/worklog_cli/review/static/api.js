/** Talks to the server. */

/** @typedef {Record<string, string>} Query */

/** A request that the server refused, or that did not reach it. */
export class Refusal extends Error {
  /** @param {string} message @param {boolean} [isStale] whether it was based on a view that is out of date */
  constructor(message, isStale = false) {
    super(message);
    this.isStale = isStale;
  }
}

let underWay = 0;

/** @param {string} path @param {Query} query */
export function address(path, query) {
  return `${path}?${new URLSearchParams(query)}`;
}

/**
 * Mark the page as busy until something is done.
 * @template Result
 * @param {Promise<Result>} work
 */
export async function whileBusy(work) {
  document.body.setAttribute("aria-busy", String(++underWay > 0));
  try {
    return await work;
  } finally {
    // Not before the caller has drawn the answer.
    setTimeout(() => document.body.setAttribute("aria-busy", String(--underWay > 0)));
  }
}

/** Send a request, and throw a Refusal unless it succeeds. @param {string} url @param {RequestInit} [options] */
export function request(url, options) {
  return whileBusy(answerTo(url, options));
}

/** @param {string} url @param {RequestInit} [options] */
async function answerTo(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Refusal("The server has ended. Start it again with: worklog review");
  });
  const body = await response.blob();
  const text = await body.text();
  if (response.ok) return { text, body, headers: response.headers };
  throw new Refusal(body.type.includes("json") ? JSON.parse(text).error : text, response.status === 409);
}

/** @param {string} name @param {Query} [query] */
export async function get(name, query = {}) {
  return JSON.parse((await request(address(`/api/${name}`, query))).text);
}

/** @param {string} name @param {object} body */
export async function post(name, body) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return JSON.parse((await request(`/api/${name}`, options)).text);
}
