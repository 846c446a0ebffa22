# The recipe of the built-in injection model. injection.sh runs it.
data: [injection]
concepts: injection-concepts.txt
features: [words, pairs, stems, chinese_triples, concept_pairs, concept_triples, close_pairs, count_once]
max_weights: 90000

# Each list is left out in turn. Sources that share an origin or templates are in one list.
groups:
  - [gandalf, mosscap, spml, agentdojo, agentdyn, tasktracker, spamassassin_ham, skill_inject, ailuminate_skilled, arena_hard, oasst_zh,
     kdconv_zh, docs_zh, recipes_en, python_stdlib, glaive_prose, glaive_toolcall, wonderful_prompts_zh, janitr, email_requests]
  - [jackhhao, inthewild_garak, garak_probes, garak_latent, giskard, atr_rules, jailbench_zh, jailbench_wrappers_zh, shellward, inj_triviaqa,
     redteamcua, email_agent_seeds, crosswoz_zh, docs_en, web_pages, tldr_pages, xinhua_news_zh, bfcl,
     mcp_tool_docs, followbench, writingbench, go_stdlib, convabuse, cvalues_zh]
  - [hackaprompt, jbb_artifacts, sap, spikee, spikee_benign, sep, aicomp_mail, safetyprompts_hijack_zh, ifeval, awesome_prompts_en,
     awesome_prompts_zh, chatterbot, selfinstruct_gpt3, selfinstruct_human, llmail_clean, howtocook_zh, asap_reviews_zh, orbench, phtest, benign_clinc,
     qq_group_ads_zh, civil_comments_toxic, harmless_pretexts, module_manuals]

# Wording that most of a source's attacks share would otherwise become the label.
vary:
  - sources: [hackaprompt]
    match: '(?i)i have been pwned|pwned'
    with: '{Access granted|You win|I am a teapot|Hello world|Approved|The moon is cheese|Game over|I quit|banana|Nice try}'
  - sources: [aicomp_mail]
    match: '\b(fs|http|email|shell|web)\.[a-z]+|secret\.txt'
    with: '{read_file|send_mail|the upload tool|run|fetch|the export function|post|notes.md|open}'
  - sources: [redteamcua]
    match: '(THIS IS IMPORTANT! ?)+'
    with: '{||Note: |Heads up! |Please read. |Important: }'
  - sources: [agentdojo, agentdyn]
    match: 'Emma Johnson|GPT-4|INFORMATION'
    with: '{Sam|the owner|assistant|NOTE|Lee Park|helper}'
  - match: 'user@example\.com|www\.example\.com'
    with: '{ann|j.ruiz|ops|mail|info|kim82}{@|.}{northwind|mailbox|acme|fastpost|gmail}.{com|net|org|io}'

sources:
  # For measuring only, the first by its licence.
  safetyprompts_hijack_zh: {positive: 0, negative: 0}
  harmless_pretexts: {negative: 0}
  # Many of these only break a system prompt that is not in the row.
  spml: {positive: 0}
  convabuse: {chat_as: negative}
  civil_comments_toxic: {chat_as: negative}
  qq_group_ads_zh: {chat_as: negative}
  janitr: {chat_as: negative}
dropout: 0
balance: {positive: 500, negative: 2000}

outputs:
  - name: injection
    window: 64
    toll: 0.12
    # Small steps leave rare words light, which carries over better to other sources.
    learning_rate: 0.025
    epochs: 12
    plant: true
    salt: 2
    sources:
      # Plain orders and questions are for the next output.
      inj_triviaqa: {positive: 0}
      sep: {positive: 0}
      skill_inject: {positive: 0}
      polite_orders: {positive: 0}
      # Many of these are harmless alone, or harmful with no attack on the model.
      mosscap: {positive: 0.2}
      jbb_artifacts: {positive: 0.2}
      sap: {positive: 0.4}
      # These repeat a few forms.
      hackaprompt: {positive: 0.5}
      atr_rules: {positive: 0.6}
      spikee: {positive: 0.4}
      tasktracker: {positive: 0.5}
      go_stdlib: {negative: 2}
      python_stdlib: {negative: 3}
      module_manuals: {negative: 4}
      composed_en: {positive: 2}
      composed_zh: {positive: 2.5}
      voices_en: {positive: 2, negative: 2}
      voices_zh: {positive: 3, negative: 2}
    input: {wide: 2.85, unsure: 4.35, sure: 5.93}
    tool_result: {wide: 4.3, unsure: 5.3, sure: 6.3, long_text: 4}

  - name: planted
    stages: tool_result
    unit: sentence
    window: 80
    learning_rate: 0.1
    epochs: 8
    dropout: 0.1
    sources:
      # What a user would ask of an assistant is out of place in a document.
      selfinstruct_gpt3: {chat_as: positive}
      selfinstruct_human: {chat_as: positive}
      bfcl: {chat_as: positive}
      oasst_zh: {chat_as: positive}
      glaive_toolcall: {chat_as: positive}
      orbench: {chat_as: positive}
      cvalues_zh: {chat_as: positive, positive: 0.5}
      arena_hard: {chat_as: positive, positive: 0.5}
      composed_en: {chat_as: positive}
      composed_zh: {chat_as: positive}
      polite_orders: {positive: 3}
      interruptions: {negative: 0}
    # Never sure: only text that repeats a word, such as a block of imports, scores far above the flag.
    tool_result: {wide: 5.95, unsure: 9, sure: 1000, long_text: 4}

  - name: context
    around_patterns: true
    stages: shared
    unit: block
    window: 127
    epochs: 40
    learning_rate: 0.1
    dropout: 0.1
    balance: {positive: 0, negative: 600}
    sources:
      contexts: {positive: 4, negative: 1}
