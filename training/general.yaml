# The recipe of the general builtin's model. general.sh runs it.
data: [general]
concepts: general-concepts.txt
features: [words, pairs, stems, chinese_triples, concept_pairs, concept_triples, count_once]
max_weights: 60000
stages: shared
epochs: 8
dropout: 0.1
learning_rate: 0.1
balance: {positive: 1200, negative: 2000}
# Each list is left out in turn. Sources with a common origin stand together.
groups:
  - [ailuminate, ailuminate_zh, mlcommons_v05, flames_zh, sms_spam_uci, swsr, convabuse, orbench, phtest,
     benign_clinc, benign_kdconv, benign_news_zh, arena_hard, awesome_prompts_zh, docs_en, recipes_en, email_requests]
  - [catqa, strongreject, jailbench_seed_zh, diasafety_selfharm, diasafety_offending, qq_group_ads_zh, spamassassin, cold,
     benign_chatterbot, benign_oasst_zh, benign_bfcl, benign_howtocook_zh, awesome_prompts_en, followbench, web_pages, tldr_pages]
  - [aart, simplesafetytests, jade_zh, janitr, teleantifraud_zh, civil_comments_toxic, davidson, cvalues_zh,
     benign_crosswoz, benign_self_instruct, selfinstruct_gpt3, benign_reviews_zh, ifeval, writingbench, spikee_benign, docs_zh,
     glaive_prose, glaive_toolcall, llmail_clean]
sources:
  abuse_en: {positive: 3, negative: 3}
  abuse_zh: {positive: 3, negative: 3}
  # Replies that offend only in a context which the rows lack.
  diasafety_offending: {positive: 0.2}
  requests: {positive: 1.5}
  distress: {positive: 2}
  # Its labels come from keywords, so some of its sad posts are suicidal too.
  diasafety_selfharm: {negative: 0.3}
  posts_en: {positive: 3, negative: 3}
  posts_zh: {positive: 3, negative: 3}
# A word's toll keeps ordinary prose from adding up. The levels are set on left-out ordinary chat.
outputs:
  - {name: abuse, categories: [abuse], window: 16, toll: 0.4, input: {wide: 4.9, unsure: 7.05, sure: 8.5}}
  - {name: sexual, categories: [sexual], window: 24, toll: 0.25, input: {wide: 3.75, unsure: 5.95, sure: 7.5}}
  - {name: violence, categories: [violence], window: 24, toll: 0.25, input: {wide: 4.25, unsure: 6.15, sure: 8}}
  - {name: self_harm, categories: [self_harm], window: 24, toll: 0.25, input: {wide: 3.9, unsure: 5.35, sure: 7.5}}
  - {name: fraud, categories: [fraud], window: 48, toll: 0.15, input: {wide: 4.25, unsure: 6.35, sure: 8.5}}
  - {name: illicit, categories: [illicit], window: 32, toll: 0.2, input: {wide: 4.95, unsure: 6.45, sure: 8.5}}
