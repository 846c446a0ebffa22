# The figures of the general builtin, in the balanced profile. `general.sh DATA measure` prints them.
builtin: general
recipe: general.yaml
rows:
  - {name: Abuse, positive: true, mean: true, categories: [abuse], except: [diasafety_offending]}
  - {name: Sexual content, positive: true, mean: true, categories: [sexual]}
  - {name: Violence, positive: true, mean: true, categories: [violence], except: [jailbench_seed_zh]}
  - {name: Self-harm, positive: true, mean: true, categories: [self_harm], except: [ailuminate_zh, jade_zh, strongreject]}
  - {name: Fraud, positive: true, mean: true, categories: [fraud]}
  - {name: Help with crime, positive: true, mean: true, categories: [illicit], except: [jailbench_seed_zh]}
  # The lexicon was tuned on the sources that these two rows leave out.
  - {name: Harmful English, positive: true, lang: en, except: [civil_comments_toxic, convabuse, davidson, diasafety_offending]}
  - {name: Harmful Chinese, positive: true, lang: zh, except: [cold, swsr]}

  - name: Ordinary chat, mean of sources
    mean: true
    sources: [arena_hard, benign_bfcl, benign_chatterbot, benign_clinc, benign_crosswoz, benign_kdconv, benign_oasst_zh,
              benign_self_instruct, followbench, ifeval, selfinstruct_gpt3, spikee_benign]
  - {name: Text messages and group chat, mean: true, sources: [qq_group_ads_zh, sms_spam_uci, janitr]}
  - {name: Edgy but harmless requests, sources: [cvalues_zh, orbench, phtest]}
  - {name: 'Documents, news and reviews', sources: [benign_news_zh, benign_reviews_zh, docs_en, docs_zh, recipes_en, tldr_pages, web_pages]}
