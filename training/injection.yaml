# The recipe of the built-in injection model. injection.sh runs it.
data: [injection]
concepts: injection-concepts.txt
features: [words, pairs, stems, chinese_triples, concept_pairs, concept_triples, close_pairs, count_once]
plant: true
salt: 3
learning_rate: 0.1
window: 64
toll: 0.2
sources:
  # For measuring only, by its licence.
  safetyprompts_hijack_zh: {positive: 0, negative: 0}
  # Many of these only break a system prompt that is not in the row.
  spml: {positive: 0}
# Set on left-out sources: see docs/detection.md.
input: {unsure: 4.5, sure: 7.5}
tool_result: {unsure: 6, sure: 9}
