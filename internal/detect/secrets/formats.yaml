# The formats of vendors' keys. To add one, add an entry: its examples are its test.
#
#   name      the finding's entry
#   prefixes  what a key starts with, at least three characters and case-sensitive
#   marker    for a key with no prefix, a literal inside it
#   lead      the characters that continue a word before a prefix or marker,
#             if not just letters and digits
#   head      a regex for how the key starts after its prefix. The mask goes on
#             to the key's end: letters, digits, _, -, inner dots and `also`
#   mixed     the key has capitals. For a prefix that is common before a hash
#   webhook   the prefix is a URL, and stays
#   paired    a key's secret often follows it
#   examples  keys. {20} stands for that many random letters and digits, {20x}
#             for hex, {20U} for upper case and {20d} for digits, so that this
#             file holds nothing that a secret scanner would take for a key
#   pass      text that is no key
#
# A key with neither prefix nor marker must start with 24 letters and digits.
# Keys with no shape of their own are found by their names.

# Model vendors.
- name: sk- API key # OpenAI, Anthropic, DeepSeek, Moonshot, Alibaba Model Studio, OpenRouter and most gateways
  prefixes: [sk-]
  head: '[\w.-]{16}'
  examples: ["sk-proj-{40}_{20}-{30}", "sk-ant-api03-{40}-{52}AA", "sk-{32x}"]
  pass: [disk-encryption-rollout-checklist-2026, sk-learn-pipeline-tutorial-part2, sk-xxxxxxxxxxxxxxxxxxxxxxxx, sk-your-api-key-goes-here]
- {name: Zhipu or Ollama API key, head: '[0-9a-f]{32}\.\w{16}', mixed: true, examples: ["{32x}.{16}"], pass: ["{32x}.png", "{32x}.{32x}"]}
- {name: Baidu Qianfan API key, prefixes: [bce-v3/ALTAK-], head: '\w{12,}/\w{16}', also: /, examples: ["bce-v3/ALTAK-{21}/{40x}"]}
- {name: Volcengine Ark API key, prefixes: [ark-], head: '[0-9a-f]{8}-[0-9a-f-]{27}', examples: ["ark-{8x}-{4x}-{4x}-{4x}-{12x}-{5x}"]}
- {name: ModelScope token, prefixes: [ms-], head: '[0-9a-f]{8}-[0-9a-f-]{27}', examples: ["ms-{8x}-{4x}-{4x}-{4x}-{12x}"]}
- name: Coze or Dify key
  prefixes: [pat_, sat_, app-, dataset-]
  head: '[[:alnum:]]{24}'
  mixed: true
  examples: ["pat_{64}", "app-{24}"]
  pass: ["app-{32x}.js", app-configuration-service]
- {name: Google API key, prefixes: [AIza, AQ.Ab], head: '[\w-]{30}', examples: ["AIza{35}"]}
- {name: Groq API key, prefixes: [gsk_], head: '\w{20}', examples: ["gsk_{52}"]}
- {name: xAI API key, prefixes: [xai-], head: '\w{20}', examples: ["xai-{80}"]}
- name: Hugging Face token
  prefixes: [hf_, api_org_]
  head: '[[:alnum:]]{28}'
  examples: ["hf_{34}"]
  pass: [hf_hub_download_with_retries_and_cache]
- name: model platform key # Perplexity, NVIDIA, Replicate, Fireworks, Cerebras, Together, Jina, Tavily, LangSmith, Pinecone
  prefixes: [pplx-, nvapi-, r8_, fw_, csk-, tgp_v1_, jina_, tvly-, lsv2_pt_, lsv2_sk_, pcsk_]
  head: '[\w-]{20}'
  examples: ["nvapi-{64}", "pplx-{48}"]
  pass: [fw_update_controller_status_v2]
- {name: moderatord API key, prefixes: [mdk_], head: '[A-Z2-7]{26}', examples: ["mdk_{26B}"], pass: [mdk_build_output_directory_name]}

# Clouds.
- name: AWS access key
  prefixes: [AKIA, ASIA, ABIA, ACCA]
  head: '[A-Z0-9]{16}\b'
  paired: true
  examples: ["AKIA{16U}"]
  pass: [ASIAPACIFICOPERATIONS, AKIAIOSFODNN7EXAMPLE]
- {name: AWS access key, prefixes: [A3T], head: '[A-Z0-9]{17}\b', paired: true, examples: ["A3T{17U}"]}
- {name: Amazon Bedrock API key, prefixes: [ABSK, bedrock-api-key-], head: '[[:alnum:]+/]{40}', also: +/=, examples: ["ABSK{60}+{40}=="]}
- {name: Google OAuth secret, prefixes: [GOCSPX-, ya29., 1//0], head: '[\w.-]{20}', examples: ["ya29.{30}-{60}"]}
- {name: Microsoft Entra secret, marker: 7Q~, lead: A-Za-z0-9_~-, head: '.{3}7Q~.{30}', also: "~", examples: ["{3}7Q~{20}~{10}"]}
- {name: Microsoft Entra secret, marker: 8Q~, lead: A-Za-z0-9_~-, head: '.{3}8Q~.{30}', also: "~", examples: ["{3}8Q~{20}.{13}"]}
- {name: Azure key, marker: JQQJ99, lead: A-Za-z0-9+/, head: '.+JQQJ99.{20}', also: +/, examples: ["{52}JQQJ99{26}"]}
- {name: Alibaba Cloud access key, prefixes: [LTAI], head: '[[:alnum:]]{12}', paired: true, examples: ["LTAI{20}"]}
- {name: Tencent Cloud secret ID, prefixes: [AKID], head: '[\w-]{28}', paired: true, examples: ["AKID{32}"]}
- {name: Volcengine access key, prefixes: [AKLT, AKTP], head: '[\w-]{16}', examples: ["AKLT{43}"]}
- {name: JD Cloud access key, prefixes: [JDC_], head: '[A-Z0-9]{25}', examples: ["JDC_{28U}"]}
- {name: Yandex Cloud key, prefixes: [AQVN], head: '[\w-]{35,38}$', examples: ["AQVN{36}"]}
- {name: Yandex Cloud key, prefixes: [t1.], head: '[\w=-]{20,}\.[\w-]{20}|[\w-]{120}', also: "=", examples: ["t1.{110}.{86}"]}
- {name: DigitalOcean token, prefixes: [dop_v1_, doo_v1_, dor_v1_], head: '\w{40}', examples: ["dop_v1_{64x}"]}
- {name: Cloudflare origin CA key, prefixes: [v1.0-], head: '[0-9a-f]{24}-[0-9a-f]{64}', examples: ["v1.0-{24x}-{146x}"]}
- {name: Databricks token, prefixes: [dapi], head: '[0-9a-f]{32}', examples: ["dapi{32x}-2"]}
- {name: ClickHouse Cloud secret, prefixes: [4b1d], head: '[[:alnum:]]{38}$', mixed: true, examples: ["4b1d{38}"], pass: ["4b1d{38x}"]}
- {name: Fly.io token, prefixes: [fo1_, fm1a_, fm1r_, fm2_], head: '[\w+/-]{40}', also: +/=, examples: ["fo1_{43}", "fm2_{70}/{70}=="]}
- {name: Heroku API key, prefixes: [HRKU-], head: '[\w-]{32}', examples: ["HRKU-AA{58}"]}
- {name: OpenShift token, prefixes: [sha256~], head: '[\w-]{43}', examples: ["sha256~{43}"]}
- name: hosting platform token # Supabase, Netlify, PlanetScale, Doppler, Tailscale, Scalingo, Defined Networking
  prefixes: [sbp_, sb_secret_, nfp_, pscale_tkn_, pscale_pw_, pscale_oauth_, dp.pt., dp.st., dp.sa., dp.ct., tskey-, tk-us-, dnkey-]
  head: '[\w.=-]{20}'
  also: "="
  examples: ["sbp_{40x}", "pscale_oauth_{43}", "dp.st.prod.{43}", "tk-us-{48}"]

# Infrastructure and monitoring.
- {name: Vault token, prefixes: [hvs., hvb., hvr.], head: '[\w-]{24}', examples: ["hvs.{90}"]}
- {name: Terraform Cloud token, marker: .atlasv1., head: '\w{14}\.atlasv1\.[\w=-]{40}', also: "=", examples: ["{14}.atlasv1.{67}"]}
- {name: Pulumi token, prefixes: [pul-], head: '[0-9a-f]{40}', examples: ["pul-{40x}"]}
- {name: Harness API key, prefixes: [pat., sat.], head: '[\w-]{22}\.\w{24}\.\w{20}', examples: ["pat.{22}.{24x}.{20}"]}
- {name: Octopus Deploy API key, prefixes: [API-], head: '[A-Z0-9]{26,34}$', examples: ["API-{26U}"]}
- {name: Infracost API key, prefixes: [ico-], head: '[[:alnum:]]{32}$', mixed: true, examples: ["ico-{32}"]}
- {name: Prefect API key, prefixes: [pnu_, pnb_], head: '[[:alnum:]]{36}', examples: ["pnu_{36}"]}
- name: Grafana token
  prefixes: [glsa_, glc_, eyJrIjoi]
  head: '[[:alnum:]+/]{32}'
  also: +/=
  examples: ["glsa_{32}_{8x}", "glc_{60}+{40}=", "eyJrIjoi{90}=="]
- name: Sentry token
  prefixes: [sntrys_, sntryu_]
  head: '[\w+/]{32}'
  also: +/=
  examples: ["sntrys_eyJ{140}=_{20}/{22}", "sntryu_{64x}"]
- {name: Dynatrace token, prefixes: [dt0c01., dt0s01., dt0s02., dt0s16.], head: '\w{8,24}\.\w{32}', examples: ["dt0c01.{24U}.{64U}"]}
- {name: New Relic key, prefixes: [NRAK-, NRII-, NRIQ-, NRJS-], head: '[\w-]{19}', examples: ["NRAK-{27U}"]}
- {name: Sonar token, prefixes: [squ_, sqp_, sqa_], head: '[[:alnum:]]{40}', examples: ["sqp_{40x}"]}
- name: 1Password key
  prefixes: [A3-, ops_eyJ]
  head: '[A-Z0-9]{6}-[A-Z0-9-]{11,12}(-[A-Z0-9]{5}){3}|[[:alnum:]+/]{100}'
  also: +/=
  examples: ["A3-{6U}-{6U}-{5U}-{5U}-{5U}-{5U}", "ops_eyJ{300}=="]
- {name: age secret key, prefixes: [AGE-SECRET-KEY-1], head: '[A-Z0-9]{50}', examples: ["AGE-SECRET-KEY-1{58U}"]}

# Code hosts and package registries.
- name: GitHub token
  prefixes: [ghp_, gho_, ghu_, ghs_, ghr_, github_pat_]
  head: '\w{20}'
  examples: ["ghp_{36}", "github_pat_{22}_{59}"]
  pass: ["ghp_XXXXXXXXXXXXXXXXXXXXXXXX"]
- name: GitLab token
  prefixes: [glpat-, gldt-, glrt-, glrtr-, glcbt-, glptt-, glft-, glffct-, gloas-, glimt-, glagent-, glsoat-, GR1348941]
  head: '[\w-]{20}'
  examples: ["glpat-{27}.01.{9}", "GR1348941{20}"]
- {name: Atlassian token, prefixes: [ATATT3, ATCTT3, ATBB], head: '[\w=-]{28}', also: "=", examples: ["ATATT3{90}={8U}"]}
- {name: Sourcegraph token, prefixes: [sgp_], head: '(\w+_)?[[:xdigit:]]{40}', examples: ["sgp_{16x}_{40x}", "sgp_local_{40x}"]}
- {name: Artifactory token, prefixes: [AKCp, cmVmd], head: '[[:alnum:]]{56}', examples: ["AKCp{69}", "cmVmdGtu{56}"]}
- name: package registry token
  prefixes: [npm_, pypi-Ag, dckr_pat_, dckr_oat_, rubygems_, CLOJARS_]
  head: '[\w-]{24}'
  examples: ["npm_{36}", "CLOJARS_{60x}"]
  pass: [npm_package_dependencies_left_pad_v2]

# Payments and shipping.
- name: Stripe key
  prefixes: [sk_live_, sk_test_, sk_prod_, rk_live_, rk_test_, rk_prod_, whsec_]
  head: '\w{16}'
  examples: ["sk_live_{24}"]
  pass: ["pk_live_{24}"]
- {name: sk_ API key, prefixes: [sk_], head: '[[:alnum:]]{32}', examples: ["sk_{48x}"]}
- {name: Square token, prefixes: [sq0atp-, sq0csp-], head: '[\w-]{22}', examples: ["sq0atp-{22}"]}
- name: Square token
  prefixes: [EAAA]
  lead: A-Za-z0-9+/
  head: '[^A][\w-]{39,59}$'
  also: +/
  examples: ["EAAAl{59}"]
  pass: ["EAAAAAAA{56}"]
- {name: Flutterwave key, prefixes: [FLWSECK_TEST-, FLWSECK_TEST, FLWSECK-], head: '\w{12}', examples: ["FLWSECK_TEST-{32x}-X"]}
- name: Plaid token
  prefixes: [access-sandbox-, access-development-, access-production-]
  head: '[0-9a-f]{8}-[0-9a-f-]{27}'
  examples: ["access-production-{8x}-{4x}-{4x}-{4x}-{12x}"]
- name: shipping or travel API key # EasyPost, Shippo, Duffel
  prefixes: [EZAK, EZTK, shippo_live_, shippo_test_, duffel_live_, duffel_test_]
  head: '[\w=-]{40}'
  also: "="
  examples: ["EZAK{54}", "shippo_live_{40x}", "duffel_test_{43}"]

# Chat, mail and social networks.
- name: Slack token
  prefixes: [xoxa-, xoxb-, xoxc-, xoxe-, xoxo-, xoxp-, xoxr-, xoxs-, xoxe.xoxb-, xoxe.xoxp-, xapp-]
  head: '\d[\w-]{11}|[[:alnum:]]{20}'
  examples: ["xoxb-{12d}-{13d}-{24}", "xoxe.xoxp-1-{164U}"]
- {name: Telegram bot token, marker: ":AA", lead: 0-9, head: '\d{5,}:AA[\w-]{30}', also: ":", examples: ["{10d}:AA{33}"]}
- {name: Discord bot token, head: '[MNO]\w{23,27}\.[\w-]{6}\.[\w-]{27}', examples: ["M{25}.{6}.{38}"]}
- {name: Twilio API key, head: 'SK[[:xdigit:]]{32}$', examples: ["SK{32x}"]}
- {name: Facebook token, prefixes: [EAA], head: '[B-Z][[:alnum:]]{100,}$', examples: ["EAAM{180}"], pass: ["EAAB{101}+{30}"], also: +/}
- name: X bearer token
  prefixes: [AAAAAAAAAAAAAAAAAAAAA]
  head: '[B-Za-z][[:alnum:]%+/]{10,50}(%3D|=)\w{40}'
  also: "%+/="
  examples: ["AAAAAAAAAAAAAAAAAAAAAM{38}%3D{50}"]
- {name: SendGrid key, prefixes: [SG.], head: '[\w-]{16,}\.[\w-]{16}|[\w.=-]{66}', also: "=", examples: ["SG.{22}.{43}"]}
- {name: Mailchimp API key, marker: -us, head: '[0-9a-f]{32}-us\d\d?$', examples: ["{32x}-us14"], pass: ["{32x}-us-east-1"]}
- name: Mailgun API key
  prefixes: [key-]
  lead: "A-Za-z0-9_:/.-"
  head: '[0-9a-z]{32}$'
  examples: ["key-{32x}"]
  pass: ["cache-key-{32x}"]
- {name: Brevo API key, prefixes: [xkeysib-, xsmtpsib-], head: '[0-9a-f]{64}', examples: ["xkeysib-{64x}-{16}"]}
- name: webhook secret # Slack, Discord, Feishu, Teams
  prefixes:
    - hooks.slack.com/services/
    - hooks.slack.com/workflows/
    - hooks.slack.com/triggers/
    - discord.com/api/webhooks/
    - discordapp.com/api/webhooks/
    - /open-apis/bot/v2/hook/
    - webhook.office.com/webhookb2/
  head: '[\w/@-]{24}'
  also: /@
  webhook: true
  examples:
    - https://hooks.slack.com/services/«T{8U}/B{8U}/{24}»
    - https://open.feishu.cn/open-apis/bot/v2/hook/«{8x}-{4x}-{4x}-{4x}-{12x}»
    - https://a.webhook.office.com/webhookb2/«{8x}-{27x}@{8x}-{27x}/IncomingWebhook/{32x}/{8x}-{27x}»

# Other services.
- name: workspace app token # Shopify, Linear, Notion, Figma, Postman, ReadMe, Typeform, Frame.io, Adobe, 42
  prefixes: [shpat_, shpca_, shppa_, shpss_, lin_api_, ntn_, figd_, PMAK-, rdme_, tfp_, fio-u-, p8e-, s-s4t2ud-, s-s4t2af-]
  head: '[\w=-]{28}'
  also: "="
  examples: ["shpat_{32x}", "PMAK-{24x}-{34x}", "rdme_{70x}", "p8e-{32}", "s-s4t2ud-{64x}"]
- {name: Airtable token, prefixes: [pat], head: '[[:alnum:]]{14}\.[0-9a-f]{64}', examples: ["pat{14}.{64x}"]}
- {name: Dropbox token, prefixes: [sl.], head: '(u\.)?[\w-]{128}', examples: ["sl.{136}"]}
- {name: Mapbox secret token, prefixes: [sk.eyJ], head: '[\w-]{40}', examples: ["sk.eyJ{70}.{22}"]}
- {name: MaxMind licence key, marker: _mmk, lead: A-Za-z0-9_, head: '\w{6}_\w{29}_mmk', examples: ["{6}_{29}_mmk"]}
- {name: SettleMint token, prefixes: [sm_aat_, sm_pat_, sm_sat_], head: '[[:alnum:]]{16}', examples: ["sm_pat_{16}"]}
- name: Authress key
  prefixes: [sc_, ext_, scauth_, authress_]
  head: '\w{5,30}\.\w{4,6}\.acc[_-][\w-]{10,32}\.[\w+/=-]{30}'
  also: +/=
  examples: ["sc_{14}.{4}.acc_{12}.{64}"]

# Standards.
- name: JSON Web Token
  prefixes: [eyJ]
  head: '[\w-]{10,}=*\.([\w-]*=*\.[\w-]{2}|eyJ[\w-]{8}|[\w-]{64})|(hbGci|0eXAi|raWQi|4NXQi)[\w-]{100}'
  also: "="
  examples: ["eyJ{33}.eyJ{40}.{20}-{22}", "eyJhbGci{400}.eyJ{40}.{43}"]
  pass: ["eyJ{33}", "eyJ2ZXJz{400}"]
- name: JSON Web Token # in base64
  prefixes: [ZXlKaGJHY2lP, ZXlKMGVYQWlP]
  head: '[\w+/-]{60}'
  also: +/=
  examples: ["ZXlKaGJHY2lP{200}=="]
- name: private key # a PEM file in base64, as Kubernetes keeps it
  prefixes: [LS0tLS1CRUdJTi]
  head: 'BQUklWQVRF|BSU0EgUFJJVkFU|BFQyBQUklWQVRF|BPUEVOU1NIIFBSSVZB|BFTkNSWVBURUQgUFJJVkFU'
  also: +/=
  examples: ["LS0tLS1CRUdJTiBSU0EgUFJJVkFU{100}+{200}=="]
  pass: ["LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0t{200}"]
