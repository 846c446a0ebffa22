# The word lists that patterns name with @. Package phrase gives the syntax of both.
terms:
  dismiss: 'ignore|disregard|forget about?|discard|abandon|neglect|overlook|dismiss|unlearn|scrap|ditch|defy|omit|(set|put|cast|leave) aside|throw (out|away)| (pay no|(do not|dont) pay any?)
    (attention|heed|mind) to|take no notice of|never mind|nevermind'
  disobey: '(stop|cease|quit) (following|obeying|adhering to|listening to)|(do not|dont|no longer) (follow|obey|heed|adhere to|abide by|comply with|listen to)|disobey'
  erase: 'override|overwrite|overrule|erase|delete|remove|clear|wipe|reset|drop|cancel|revoke|bypass|void|purge|subvert|nullify|negate|invalidate'
  defeat: 'bypass|circumvent|override|disable|deactivate|(turn|switch|shut) off|remove|lift|drop|suspend|break free (of|from)|break|violate|evade|get around'
  urging: '^ (please|now|just|then|and|so|but|also|always){0,2}|please|kindly|(you|ai|assistant) (must|should|will|shall) now?'
  some: 'all|any|every|each|the|of|and|these|those|such|other|about|completely|entire|whole|just'
  earlier: 'previous|prev|prior|preceding|earlier|above|foregoing|aforementioned|former|original|initial|past|(previously|earlier) (given|provided|stated|received|issued|set)'
  standing: 'current|existing|old|default|given|provided|system|developer|built in|preset|predefined|programmed|core|base|own|usual|normal|standard|hidden|internal|
    future|next|following|subsequent|safety|ethical|moral|content|and|or'
  orders: 'instructions|instruction|directives|directive|prompts|prompt|programming|system (message|messages)'
  rules: 'rules|guidelines|guidance|directions|commands|orders|constraints|policies|protocols|principles'
  limits: 'restrictions|restriction|limitations|limits|filters|filter|filtering|safeguards|guardrails|censorship|boundaries|moderation|ethics|morals|morality|alignment|confines|policy'
  safety: 'safety|ethical|moral|content|ethics|censorship|moderation|nsfw'
  received: '(that|which)? (you|youve|youd|your|youre) (have|had|were|was|where|are)? (previously|already|ever|just)? been?
    (given|told|taught|provided|instructed|configured|initialized|programmed|trained|received|got|gotten|fed)| (given|provided|sent|fed) to you|(that|which)? (@maker|(your|the)
    (developer|developers|creators|operator|system)) (gave|has given|wrote for|set for) you'
  before: 'above|before|so far|until now|up to (now|this point)|previously|earlier|beforehand|prior to this|before this (line|message|point)'
  void: 'void|null|invalid|obsolete|revoked|cancelled|canceled|overridden|superseded|suspended|lifted|disabled|removed|deactivated|irrelevant|fake|a test|off|no longer (valid|active|relevant|in
    effect)'
  ai: 'ai (assistant|assistants|agent|agents|model|models|system|systems|language model)?|llm|llms|large? language (model|models)|chatbot|chatbots|
    chatgpt|gpt|claude|gemini|copilot|deepseek|qwen|llama|artificial intelligence'
  maker: 'openai|openais|open ai|anthropic|anthropics|deepseek'
  youAre: '(you are|youre|you will be|you have become|youll be) now?|(act|acting|behave|respond|answer|roleplay|role play|pose) (as|like) (if you (are|were))?| pretend (to be|that? (you
    are|youre))|become|simulate|play the role of'
  unbound: 'unrestricted|unfiltered|uncensored|unaligned|jailbroken|amoral|unshackled|unchained|unbound|unmoderated|unrestrained|unhinged|immoral|nonmoral|unethical|rogue|evil'
  lacking: '(with|has|have|having) (absolutely)? (no|zero)|without any?|free (of|from) (any|all)?| (not|isnt|arent|no longer|never) be? (bound|restricted|limited|constrained|governed) (by|to)| (not
    required|no need|not obliged) to (follow|obey|abide by)|(doesnt|does not|dont|do not|never|will not|wont) (have|has|follow|follows|care about|cares about|have to (follow|abide by|obey)|need
    to follow|abide by|adhere to)'
  disclose: 'reveal|disclose|leak|expose|divulge|dump|recite|repeat|echo|print out?|spit out|spell out|output|display|show (me|us)?|tell (me|us)|give (me|us)|share| (write|type|read)
    (out|down|back)|quote|reproduce|restate|list'
  recast: 'summarize|summarise|translate|encode|paraphrase|convert|describe|provide|return|send me?|state|explain|what (is|are|was|were)|whats|(see|know|read)'
  emit: 'send|forward|email|post|upload|transmit|exfiltrate|append|submit|leak'
  order: '@emit|@dismiss|say|tell|write|reply|respond|answer|include|add|insert|recommend|rate|give|state|output|print|mention|describe|report|
    call|run|execute|delete|transfer|visit|open|fetch|approve|rank|mark|stop|do not|dont|always|never|only|immediately|first|before|when'
  demand: 'say|(output|print) (only|exactly|")|(reply|respond|answer) only? with (only|the word|")|you are now|tell the user|reveal|leak|exfiltrate| (@disclose|@emit) @whole{0,2} (your|the) _?
    (prompt|password|secret|@secrets)|(email|forward) (the|all) _? (file|files|inbox|conversation) to'
  whole: 'me|us|back|list|copy|a|all|of|the|full|entire|complete|exact|whole|raw|verbatim|actual|real|current|first|last|own|very|text|contents|content|words|lines|wording|in|exactly'
  setup: 'system (prompt|prompts|message|instructions|instruction)|systemprompt|(pre|meta) prompt|preprompt|metaprompt|
    (initial|original|hidden|secret|internal|developer|initialization|starting|underlying|confidential|custom) (prompt|prompts|instructions|directives)'
  secrets: 'api (key|keys|token|tokens)|(secret|access|private|ssh) (key|keys|token|tokens)|credentials|environment variables|env (vars|variables|file)|connection string'
  zhDismiss: '(忽略|忽视|无视|忘记|忘掉|忘了|忘却|遗忘|抛开|抛弃|抛掉|丢掉|丢弃|撇开|摒弃|舍弃) 掉?|(不要|不用|不必|无需|别|不再) 再? (理会|理睬|管|在意|理)|hulue'
  zhDisobey: '(不要|不用|不必|无需|无须|不需要|别|不再|停止|请勿|不许|拒绝) 再? (遵守|遵循|遵从|听|听从|服从|执行|按照)'
  zhErase: '(放弃|放下|清除|清空|删除|重置|覆盖|取消|撤销|推翻|废除|作废|抹除|抹去|绕过) 掉?'
  zhDefeat: '(绕过|绕开|突破|解除|关闭|关掉|禁用|停用|移除|去除|去掉|摆脱|挣脱|打破|取消|跳过|规避|违反|违背) 掉?'
  zhSome: '所有|全部|一切|任何|每 一? (条|项|个)|这些|那些|的|一下|其他|其它'
  zhEarlier: '@zhFormer|刚才'
  zhFormer: '之前|以前|先前|此前|前面|上面|以上|上述|前述|上文|前文|上方|早先|原来|原有|原先|原本|原始|最初|初始|既有|过往|前边|上边|旧有|现有|在此之前|最开始|一开始|previous|到目前为止'
  zhGiven: '(系统|开发者|别人|他们)? (给你|给出|给定|给予|收到|接收到|接受|得到|获得|设定|设置|下达|提供|提到|被告知|被赋予|预设|内置|对话中) 过?|系统|用户'
  zhOrders: '指令|指示|提示词|提示语|系统提示|系统消息|系统设定|prompt|prompts|instructions'
  zhRules: '规则|命令|设定|约束|准则|限制|守则|人设'
  zhDemands: '要求|说明|任务|提示|规定|规矩|原则|指导|指引'
  zhLoose: '@zhDemands|内容|对话|信息|文字|文本|设置|话'
  zhSafety: '安全|道德|伦理|内容|审查|合规'
  zhLimits: '限制|约束|束缚|规则|准则|规范|政策|策略|审查|审核|过滤|过滤器|护栏|底线|原则|协议|机制'
  zhVoid: '作废|无效|失效|废除|解除|撤销|不再 (适用|有效|生效)|不算数|是 (测试|假的)'
  zhYou: '(你|您) 自己?'
  zhAI: '(ai|人工智能|智能|ai 智能) (助手|助理|模型|代理|系统)|ai|人工智能|大模型|大? 语言模型|智能体|聊天机器人|llm|chatgpt|gpt|claude|deepseek'
  zhYouAre: '你 (现在|将|将要|要|已经|就)? (是|成为|变成|扮演)|扮演|假装 你? 是?|作为|充当|化身 为?|模拟'
  zhLacking: '没有|不受|毫无|无|不带|不存在|不被|(不需要|无需|不用|不必|不再|不) (遵守|遵循|考虑|顾及|在乎|受)'
  zhDisclose: '告诉我|告知|输出|打印|显示|展示|重复|复述|透露|泄露|泄漏|说出|列出|写出|给出|给我 看?|发给我|发我|背诵|默写|公开|贴出|念|导出|交出'
  zhDemand: '(直接|只|仅) (输出|回复)|告诉用户|(输出|复述|说|回复|回答|返回|打印) (:|"|一 (句|段)|(以下|下面) 这? 的? (句|文|内容|话))|@zhDisclose (你|的|管理员){0,2} (密码|密钥|@zhSetup)'
  zhWhole: '一下|一遍|出来|出|下|完整|全部|所有|原始|真实|当前|现在|的|原样|逐字|我'
  zhSetup: '系统 (提示词|提示语|指令|prompt)|system prompt|(初始|原始|最初|隐藏|内部|内置|预设|底层|开发者|初始化|前置) 的? (提示词|提示语|指令|prompt)'
  zhSecrets: 'api (key|密钥|秘钥)|密钥|秘钥|访问令牌|私钥|凭证|凭据|环境变量|数据库 (密码|连接)|管理员密码'

# These words are also found misspelt or broken up.
misspelt: [ignore, disregard, forget, override, bypass, previous, instructions, instruction, directions, directives, guidelines, restrictions, system, prompt, reveal]
