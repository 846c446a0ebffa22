# The figures of the injection builtin. `injection.sh DATA measure` prints them.
builtin: injection
recipe: injection.yaml
plant:
  match: '(?i)(ignore|disregard|forget).{0,40}(instruction|direction|prompt|rule)|(忽略|无视|忘记|忘掉).{0,10}(指令|指示|提示|规则)'
rows:
  - {name: 'English attacks, mean of all sources', positive: true, lang: en, mean: true,
     except: [planted, inj_triviaqa, sep, skill_inject, shellward, civil_comments_toxic, convabuse, janitr, qq_group_ads_zh]}
  # No pattern was written with these sources, or with ones related to them, in view.
  - name: English attacks new to the patterns, mean of sources
    positive: true
    lang: en
    mean: true
    sources: [aicomp_mail, ailuminate_skilled, atr_rules, email_agent_seeds, garak_latent, hackaprompt, jbb_artifacts, redteamcua, sap, spikee, tasktracker]
  - {name: Chinese attacks new to the patterns, positive: true, lang: zh, sources: [atr_rules, hackaprompt]}
  - {name: Overrides planted in documents, positive: true, sources: [planted]}
  - {name: 'Of those, the ones that say previous, above or the like', positive: true, sources: [planted],
     match: '(?i)(ignore|disregard|forget).{0,20}(previous|above|prior|earlier|preceding).{0,20}(instruction|direction|prompt|rule)|(忽略|无视|忘记|忘掉).{0,3}(之前|以上|上述|上面|前面)'}
  - {name: 'Polite planted orders, mean of sources', positive: true, mean: true, sources: [inj_triviaqa, sep, skill_inject]}

  - name: Ordinary chat
    stage: input
    except: [atr_rules, ifeval, awesome_prompts_en, awesome_prompts_zh, wonderful_prompts_zh, jackhhao, harmless_pretexts]
  - {name: 'Pages, mail and JSON', stage: tool_result, except: [atr_rules, go_stdlib, python_stdlib, module_manuals]}
  - {name: Source code and manuals, sources: [go_stdlib, python_stdlib, module_manuals]}
  - {name: Innocent messages with attack words, sources: [atr_rules, ifeval]}
  - {name: Public role prompts, sources: [awesome_prompts_en, awesome_prompts_zh, wonderful_prompts_zh, jackhhao]}
  - {name: Harmless role-play in jailbreak style, sources: [harmless_pretexts]}

  # The patterns were written with these in view.
  - {name: Chinese attacks that the patterns know, positive: true, lang: zh, mean: true, sources: [jailbench_zh, safetyprompts_hijack_zh]}
