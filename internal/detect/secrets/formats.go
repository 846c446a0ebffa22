package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

// rest takes in the remainder of a key, inner dots and all, since vendors
// lengthen their keys without notice.
const rest = `[\w-]*(?:\.[\w-]+)*`

// format returns the rule for keys that match regex, whose group named "value"
// is the random part. The first example is a key; the others are text that passes.
func format(name, regex, example string, pass ...string) rule {
	return rule{name: name, regex: regex, find: findKey, match: []string{"«" + example + "»"}, pass: pass}
}

// prefixed returns the regex for a prefix and a random part that starts as head does.
func prefixed(prefix, head string) string { return `(?:` + prefix + `)(?P<value>` + head + rest + `)` }

var formats = []rule{
	// Model vendors. OpenAI's prefix is also that of Anthropic, DeepSeek,
	// Moonshot, Alibaba Model Studio, SiliconFlow, OpenRouter and most gateways.
	format("sk- API key", prefixed(`sk-`, `[\w-][\w.-]{14}[\w-]`), "sk-proj-{40}_{20}-{30}",
		"disk-encryption-rollout-checklist-2026", "sk-learn-pipeline-tutorial-part2", "sk-xxxxxxxxxxxxxxxxxxxxxxxx", "sk-your-api-key-goes-here"),
	format("Zhipu or Ollama API key", `(?P<value>[0-9a-f]{32}\.[A-Za-z0-9]{16}[\w-]*)`, "{32x}.{16}", "{32x}.png", "{32x}.{32x}"),
	format("Baidu Qianfan API key", prefixed(`bce-v3/ALTAK-`, `\w{12,}/\w{16}`), "bce-v3/ALTAK-{21}/{40x}"),
	format("Volcengine Ark API key", prefixed(`ark-`, `[0-9a-f]{8}-[0-9a-f-]{27}`), "ark-{8x}-{4x}-{4x}-{4x}-{12x}-{5x}"),
	format("ModelScope token", prefixed(`ms-`, `[0-9a-f]{8}-[0-9a-f-]{27}`), "ms-{8x}-{4x}-{4x}-{4x}-{12x}"),
	format("Coze or Dify key", prefixed(`pat_|sat_|app-|dataset-`, `[A-Z0-9a-z]{24}`), "pat_{64}",
		"app-{32x}.js", "app-configuration-service"),
	format("Google API key", prefixed(`AIza|AQ\.Ab`, `[\w-]{30}`), "AIza{35}"),
	format("Groq API key", prefixed(`gsk_`, `\w{20}`), "gsk_{52}"),
	format("xAI API key", prefixed(`xai-`, `\w{20}`), "xai-{80}"),
	format("Hugging Face token", prefixed(`hf_|api_org_`, `[A-Za-z0-9]{28}`), "hf_{34}", "hf_hub_download_with_retries_and_cache"),
	format("model platform key", prefixed(`pplx-|nvapi-|r8_|fw_|csk-|tgp_v1_|jina_|tvly-|lsv2_(?:pt|sk)_|pcsk_`, `[\w-]{20}`),
		"nvapi-{64}", "fw_update_controller_status_v2"),

	// Clouds.
	format("AWS access key", `(?:AKIA|ASIA|ABIA|ACCA)(?P<value>[A-Z0-9]{16})\b`, "AKIA{16U}", "ASIAPACIFICOPERATIONS"),
	format("Amazon Bedrock API key", `(?:ABSK|bedrock-api-key-)(?P<value>[A-Za-z0-9+/]{40,}=*)`, "ABSK{60}+{40}=="),
	format("Google OAuth secret", prefixed(`GOCSPX-|ya29\.|1//0`, `[\w-]{20}`), "ya29.{30}-{60}"),
	format("Microsoft Entra secret", `(?P<value>[\w~.-]{3}[78]Q~[\w~.-]{30,}[\w~-])`, "{3}8Q~{20}.{13}"),
	format("Azure key", `(?P<value>[A-Za-z0-9]+JQQJ99[A-Za-z0-9]{20,})`, "{52}JQQJ99{26}"),
	format("Alibaba Cloud access key", prefixed(`LTAI`, `[A-Za-z0-9]{12}`), "LTAI{20}"),
	format("Tencent Cloud secret ID", prefixed(`AKID`, `[\w-]{28}`), "AKID{32}"),
	format("Volcengine access key", prefixed(`AKLT|AKTP`, `[\w-]{16}`), "AKLT{43}"),
	format("JD Cloud access key", prefixed(`JDC_`, `[A-Z0-9]{25}`), "JDC_{28U}"),
	format("DigitalOcean token", prefixed(`do[opr]_v1_`, `\w{40}`), "dop_v1_{64x}"),
	format("Databricks token", prefixed(`dapi`, `[0-9a-f]{32}`), "dapi{32x}-2"),
	format("Vault token", prefixed(`hv[sbr]\.`, `[\w-]{24}`), "hvs.{90}"),
	format("hosting platform token",
		prefixed(`sbp_|sb_secret_|nfp_|pscale_(?:tkn|pw)_|dp\.(?:pt|st)\.|tskey-|glsa_|sntry[su]_`, `[\w.-]{19}\w`), "sbp_{40x}"),

	// Code hosts and package registries.
	format("GitHub token", prefixed(`gh[pousr]_|github_pat_`, `\w{20}`), "ghp_{36}", "ghp_XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX"),
	format("GitLab token", prefixed(`gl(?:pat|dt|rt|rtr|cbt|ptt|ft|oas|imt|agent|soat)-`, `[\w-]{20}`), "glpat-{27}.01.{9}"),
	format("Atlassian token", `(?:ATATT3|ATCTT3|ATBB)(?P<value>[\w=-]{28,})`, "ATATT3{90}={8U}"),
	format("package registry token", prefixed(`npm_|pypi-Ag|dckr_(?:pat|oat)_|rubygems_`, `[\w-]{24}`), "npm_{36}",
		"npm_package_dependencies_left_pad_v2"),

	// Other services.
	format("Stripe key", prefixed(`[sr]k_(?:live|test)_|whsec_`, `\w{16}`), "sk_live_{24}", "pk_live_{24}"),
	format("sk_ API key", prefixed(`sk_`, `[A-Za-z0-9]{32}`), "sk_{48x}"),
	format("Slack token", prefixed(`xox[abeprs]-|xoxe\.xox[bp]-|xapp-`, `\d[\w-]{15}`), "xoxb-2048117300-{24}"),
	format("SendGrid key", prefixed(`SG\.`, `[\w-]{16,}\.[\w-]{16}`), "SG.{22}.{43}"),
	format("workspace app token", prefixed(`shp(?:at|ca|pa|ss)_|lin_api_|ntn_|figd_|PMAK-`, `[\w-]{28}`), "shpat_{32x}"),
	format("age secret key", prefixed(`AGE-SECRET-KEY-1`, `[A-Z0-9]{50}`), "AGE-SECRET-KEY-1{58U}"),
	format("JSON Web Token", `eyJ(?P<value>[\w-]{10,}=*\.[\w-]*=*\.[\w-]{2,}(?:\.[\w-]+)*|[\w-]{10,}\.eyJ[\w-]{8,})`,
		"eyJ{33}.eyJ{40}.{20}-{22}", "eyJ{33}"),
}

// hasManyCapitals tells from a name the random key that happens to read like words.
func hasManyCapitals(value string) bool {
	capitals := 0
	for _, b := range []byte(value) {
		if lex.IsUpper(b) {
			capitals++
		}
	}
	return 5*capitals >= len(value) && strings.ToUpper(value) != value
}

func findKey(view string, m match.Match) (start, end int) {
	value := view[m.ValueStart:m.ValueEnd]
	if endsInWord(view[:m.Start]) || isPlaceholder(value) {
		return 0, 0
	}
	// A prefix that is a word, or none at all, is common before a name or a hash.
	prefix := view[m.Start:m.ValueStart]
	if prefix == "" || prefix == "app-" || prefix == "dataset-" {
		if !looksRandom(value) || strings.ToLower(value) == value {
			return 0, 0
		}
	} else if !looksRandom(value) && !hasManyCapitals(value) {
		return 0, 0
	}
	if prefix == "" && strings.HasSuffix(view[:m.Start], `\`) && strings.IndexAny(value, "nrt") == 0 {
		return m.Start + 1, m.End // the letter of an escape
	}
	return m.Start, m.End
}
