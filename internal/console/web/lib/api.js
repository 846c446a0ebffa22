// The HTTP API. Paths are relative, so the console also works behind a path prefix.

import { queryOf } from "./route.js";
import { may, session } from "./session.js";

/** The etag of a rule set that is not published. */
export const UNPUBLISHED = "none";

/** How often a call that cannot be cancelled waits out a rate limit. */
const MAX_WAITS = 10;

export class ApiError extends Error {
  /** @param {{message?: string, details?: {reason?: string, metadata?: Record<string, string>}[]}} status */
  constructor(status) {
    super(status.message);
    const { reason = "", metadata } = status.details?.[0] ?? {};
    this.reason = reason;
    /** @type {Explanation} */
    this.explanation = metadata?.explanation
      ? { ...JSON.parse(metadata.explanation), text: this.message }
      : { code: reason, text: this.message, args: { ...metadata, message: this.message } };
  }
}

/** @param {unknown} error @returns {string} */
export function reasonOf(error) {
  return error instanceof ApiError ? error.reason : "";
}

/** @param {number} milliseconds @returns {Promise<void>} */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * A call that is refused for a rate limit or for lack of room has done nothing, so it is made again.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function send(method, path, body, signal) {
  for (let waits = 0; ; waits++) {
    const headers = new Headers(session.key ? { authorization: `Bearer ${session.key}` } : {});
    const response = await fetch(path, { method, headers, signal, cache: "no-store", body: JSON.stringify(body) }).catch(
      (error) => {
        throw signal?.aborted ? error : new ApiError({ details: [{ reason: "UNREACHABLE" }] });
      },
    );
    if (response.ok) return response;
    if (response.status === 401 && session.caller) dispatchEvent(new Event("keyrefused"));
    const error = new ApiError(await response.json().catch(() => ({ message: `HTTP ${response.status}` })));
    if (!["RATE_LIMITED", "OVERLOADED"].includes(error.reason) || (!signal && waits === MAX_WAITS)) throw error;
    await sleep(1000 * (Number(response.headers.get("retry-after")) || 1));
  }
}

/**
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function call(method, path, body, signal) {
  return (await send(method, path, body, signal)).json();
}

/** @type {<T>(path: string, params: Filter, signal?: AbortSignal) => Promise<T>} */
export function get(path, params, signal) {
  return call("GET", `${path}?${queryOf(params)}`, undefined, signal);
}

/**
 * Returns a function that gives each call a signal, and aborts the call before it.
 * @param {AbortSignal[]} outer These abort any call.
 * @returns {() => AbortSignal}
 */
export function latestOnly(...outer) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([current.signal, ...outer]);
  };
}

/** @param {Message} message @param {object} more Other fields of the request. @returns {Promise<CheckResponse>} */
export function check({ stage, text, tool, prompt }, more) {
  const fields = { [stage === "tool_call" ? "arguments" : "text"]: text, system_prompt: prompt, ...more };
  return call("POST", `v1/check/${stage.replace("_", "-")}`, stage.startsWith("tool") ? { ...fields, name: tool } : fields);
}

/** @param {string} name @returns {string} */
export function ruleSetPath(name) {
  return `v1/rule-sets/${encodeURIComponent(name)}`;
}

/** @param {string} name @param {string} [revision] @returns {Promise<RuleSet>} */
export async function getRuleSet(name, revision = "") {
  try {
    /** @type {{rule_set: RuleSet}} */
    const response = await get(ruleSetPath(name), { revision });
    return response.rule_set;
  } catch (error) {
    if (revision || reasonOf(error) !== "RULE_SET_NOT_FOUND") throw error;
    return { source: "", files: {}, etag: UNPUBLISHED };
  }
}

/**
 * The names in force, even while the store is down. Only an admin may list them; other keys know those that they are limited to.
 * @returns {Promise<string[]>}
 */
export async function ruleSetNames() {
  return may("admin") ? call("POST", "console/names", {}) : (session.caller?.rule_sets ?? []);
}

/** @param {boolean} deleted @returns {Promise<RuleSetSummary[]>} */
export async function listRuleSets(deleted) {
  const sets = [];
  let token = "";
  do {
    /** @type {{rule_sets: RuleSetSummary[], next_page_token: string}} */
    const page = await get("v1/rule-sets", { deleted: String(deleted), page_size: "1000", page_token: token });
    sets.push(...page.rule_sets);
    token = page.next_page_token;
  } while (token);
  return sets;
}

/** @param {string} id @param {AbortSignal} [signal] @returns {Promise<AuditRecord>} */
export async function getRecord(id, signal) {
  /** @type {{record: AuditRecord}} */
  const response = await call("GET", `v1/audit/records/${encodeURIComponent(id)}`, undefined, signal);
  return response.record;
}

/** @param {Filter} params @param {AbortSignal} [signal] @returns {Promise<{records: AuditRecord[], next_page_token: string}>} */
export function recordPage(params, signal) {
  return get("v1/audit/records", params, signal);
}

/**
 * Reads on past short pages, so the result is short only at the end.
 * @param {Filter} filter
 * @param {number} size
 * @param {string} token
 * @param {AbortSignal} signal
 * @returns {Promise<{records: AuditRecord[], next: string}>}
 */
export async function listRecords(filter, size, token, signal) {
  const records = [];
  let next = token;
  do {
    const page = await recordPage({ ...filter, page_size: String(size - records.length), page_token: next }, signal);
    records.push(...page.records);
    next = page.next_page_token;
  } while (next && records.length < size);
  return { records, next };
}
