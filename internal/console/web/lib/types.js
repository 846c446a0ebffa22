// The types that all pages share. Only the type checker reads this file, and as it is no module, they need no import.

/**
 * @typedef {Node | string | false | null | undefined} Part
 * @typedef {Part | Part[]} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} Attributes
 * @typedef {keyof typeof import("./zh.js").zh} Phrase
 * @typedef {Record<string, Phrase>} Names
 * @typedef {{stage: string, text: string, tool: string, prompt: string}} Message
 */

/**
 * The API's messages, and those of the editor's calls.
 * @typedef {{name: string, role: string, rule_sets: string[]}} Caller
 *
 * @typedef {{code?: string, text: string, args?: Record<string, string>, parts?: Record<string, Explanation>}} Explanation
 * @typedef {{rule_id: string, entry: string, category: string, severity: string, action: string, score: number,
 *   reason: string, reason_code: string, reason_args: Record<string, string>, shadow: boolean, path: string,
 *   start: number, end: number}} Finding
 * @typedef {{id: string, verdict: string, findings: Finding[], findings_omitted: number, rule_set: string,
 *   revision: string, bases: {rule_set: string, revision: string}[], errors: string[], error_explanations: Explanation[]}} Outcome
 * @typedef {Outcome & {text: string, replaced: boolean, pseudonyms: Record<string, string>}} Decision
 * @typedef {{decision: Decision, tool_calls?: {name: string, arguments: string, decision: Decision}[]}} CheckResponse
 * @typedef {{model: string, cached: boolean, prompt_tokens: number, completion_tokens: number}} JudgeCall
 * @typedef {Outcome & {time: string, key_name: string, user_id: string, conversation_id: string, stage: string,
 *   tool_name: string, excerpt: string, judge_calls: JudgeCall[], version: string, latency: string,
 *   excerpt_spans: {finding_index: number, start: number, end: number}[], partial: boolean, erased_records: string}} AuditRecord
 * @typedef {{resume_token: string, store_unavailable: boolean}} Checkpoint
 * @typedef {Record<string, string>} Filter
 *
 * @typedef {{rule_set: string, end_time: string | null, reason: string, author: string, strikes: number}} Ban
 * @typedef {{user_id: string, blocked: string, last_block_time: string | null, rule_sets: string[], bans: Ban[]}} User
 * @typedef {{users: User[], next_page_token: string, counted_from_time: string | null}} UserPage
 *
 * @typedef {{allowed: string, rewritten: string, blocked: string, errors: string, hits: Record<string, string>,
 *   shadow_hits: Record<string, string>, latency_p50: string, latency_p99: string, judge_calls: string,
 *   cached_judge_calls: string, prompt_tokens: string, completion_tokens: string}} Counts
 * @typedef {{total: Counts, buckets: {start_time: string, rule_set: string, counts: Counts}[]}} Stats
 *
 * @typedef {{source: string, files: Record<string, string>}} Content Files are in base64.
 * @typedef {Content & {etag: string, revision?: string, sequence?: string, author?: string,
 *   update_time?: string | null, builtin?: boolean, restored_sequence?: string, origin?: Content}} RuleSet One that is not published has
 *   the origin that its draft began as.
 * @typedef {{name: string, author: string, update_time: string}} RuleSetSummary
 * @typedef {{rule_id: string, kind: string, added_count: number, added_samples: string[], removed_count: number,
 *   removed_samples: string[], settings_changed: boolean}} RuleDiff
 * @typedef {{rules: RuleDiff[], rules_omitted: number, mode: string, settings_changed: boolean, reordered: boolean}} RuleSetDiff
 * @typedef {{sequence: string, revision: string, etag: string, author: string, create_time: string, kind: string,
 *   restored_sequence: string, diff: RuleSetDiff | null}} Revision
 *
 * @typedef {{en: string, zh: string}} Wording
 * @typedef {{value: string, title: Wording}} Choice
 * @typedef {{key: string, kind: string, title: Wording, choices: Choice[] | null}} BuiltinOption
 * @typedef {{name: string, title: Wording, about: Wording, options: BuiltinOption[] | null, fixed_scope: boolean,
 *   markup: boolean, needs_prompt: boolean, excuse: "" | "value" | "call"}} Builtin
 * @typedef {{count: number, sample: string[]}} Words
 * @typedef {Words & {columns: {header: string, sample: string[], chosen: boolean}[], notes: Explanation[],
 *   refusal: Explanation | null}} ListPreview
 * @typedef {{line: number, rule: string, message: Explanation | null}} Problem
 * @typedef {{id: string, line: number, matcher: string, builtin: string, scope: string[], action: string,
 *   severity: string, shadow: boolean, keywords: Words, written: Record<string, unknown>, enabled: boolean,
 *   index: number, from: string, overrides: boolean, has_files: boolean, locked: boolean}} Rule
 * @typedef {{limit: number, within: number, ban: number}} Strikes Times are in seconds.
 * @typedef {{content: Content, readable: boolean, name: string, extends: string, mode: string, notice: string,
 *   strikes: Strikes, rules: Rule[], problems: Problem[],
 *   notes: Problem[], files: string[], models: string[]}} Outline
 * @typedef {{key: string, rule: string, path: string[], yours: unknown, theirs: unknown}} Conflict
 * @typedef {Problem & {text: string, match: boolean, skipped: boolean}} ExampleResult
 * @typedef {{op: "set" | "append" | "remove", path: (string | number)[], value?: unknown}} Edit
 * @typedef {{hunks?: {kind: string, number: number, text: string}[][],
 *   lists?: {rule: string, added: Words, removed: Words}[]}} Comparison
 */
