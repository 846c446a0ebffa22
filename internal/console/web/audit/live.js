// Follows new records, across lost connections and restarts.

import { reasonOf, send, sleep } from "../lib/api.js";
import { queryOf } from "../lib/route.js";

const RETRY_MS = 1000;
/** The server sends a checkpoint at least every five seconds. */
const SILENCE_MS = 7000;

/** @typedef {"live" | "lost" | "silent" | "store"} Status */
/** @typedef {{received: (record: AuditRecord) => void, status: (status: Status) => void}} Listener */
/** @typedef {{result?: {record: AuditRecord | null, checkpoint: Checkpoint | null}}} Line */

/**
 * Goes on from the last checkpoint, so a record may come twice. It ends only by throwing: on abort, or on a refusal.
 * @param {Filter} filter
 * @param {AbortSignal} signal
 * @param {Listener} listener
 * @returns {Promise<never>}
 */
export async function follow(filter, signal, listener) {
  let token = "";
  for (;;) {
    const silence = new AbortController();
    let timer = setTimeout(() => silence.abort(), SILENCE_MS);
    let reason = "";
    try {
      // To a watch, start_time would mean sending all the records since then.
      const query = queryOf({ ...filter, start_time: "", checkpoints: "true", resume_token: token });
      const response = await send("GET", `v1/audit/watch?${query}`, undefined, AbortSignal.any([signal, silence.signal]));
      // A line with an error is the last one, and connecting again tells whether it was a refusal.
      for await (const { result } of linesOf(response)) {
        if (result?.record) listener.received(result.record);
        if (!result?.checkpoint) continue;
        token = result.checkpoint.resume_token;
        listener.status(result.checkpoint.store_unavailable ? "store" : "live");
        clearTimeout(timer);
        timer = setTimeout(() => silence.abort(), SILENCE_MS);
      }
    } catch (error) {
      reason = reasonOf(error);
      if (/^KEY_|_NOT_ALLOWED$|^INVALID_|^MALFORMED_/.test(reason)) throw error;
    } finally {
      clearTimeout(timer);
    }
    signal.throwIfAborted();
    if (reason === "STORE_UNAVAILABLE") listener.status("store");
    else listener.status(silence.signal.aborted ? "silent" : "lost");
    await sleep(RETRY_MS);
  }
}

/** @param {Response} response @returns {AsyncGenerator<Line>} */
async function* linesOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}
