package importer

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/ruleset"
)

const (
	amritaVariable = "SECURITY_INVOKE"
	// amritaIgnored is the name in the plugin's older manual, which its code does not read.
	amritaIgnored = "AMRITA_PLUGIN_DEEPSEEK_" + amritaVariable
	amritaDefault = 0.65
)

// The rest of a .env file is the bot's secrets. Only this line is read, so no
// error can quote another.
var (
	amritaSetting = regexp.MustCompile(`(?im)^[\pZ\t]*(?:export[ \t]+)?'?(AMRITA_PLUGIN_DEEPSEEK_)?SECURITY_INVOKE\b(.*)$`)
	amritaValue   = regexp.MustCompile(`^'?[ \t]*=\s*["']?\s*([\d.eE+-]+)\s*["']?\s*(?:#.*)?$`)
)

func readAmrita(d *draft, text string) error {
	d.add("injection", "The threshold is for copies of known attacks: a higher one catches less.",
		mapping{{"builtin", "injection"}, {"threshold", amritaThreshold(d, text)}})
	d.add("control_tokens", "DSML tags and chat-template tokens in what users and tools send.", mapping{{"builtin", "control_tokens"}})
	d.add("dsml", "Removes DSML from replies, and returns its calls.", mapping{{"builtin", "dsml"}})
	d.add("dangerous_commands", "Checks those calls before your bot runs them.", mapping{{"builtin", "dangerous_commands"}})
	d.note("moderatord runs no tool: your bot gets DSML calls as tool_calls, each with its own decision, and runs those that are not blocked")
	d.noteConfig("Amrita told its administrator of attacks; for the same, add to the server's --config file",
		"alerts", "- {type: onebot, url_env: ONEBOT_URL, user_id: QQ_NUMBER}")
	return nil
}

func amritaThreshold(d *draft, text string) float64 {
	var setting []string
	ignored := false
	for _, line := range amritaSetting.FindAllStringSubmatch(strings.ReplaceAll(text, "\r", "\n"), -1) {
		// The last line counts, and the name that Amrita reads before the other.
		if setting == nil || line[1] == "" || setting[1] != "" {
			setting = line
		}
		ignored = ignored || line[1] != ""
	}
	switch {
	case setting == nil:
		d.note("the file does not set %s, so the threshold is the default", amritaVariable)
		return ruleset.DefaultThreshold
	case setting[1] != "":
		d.note("Amrita does not read %s, so its default of %v was in force; the rule has the value that you wrote", amritaIgnored, amritaDefault)
	case ignored:
		d.note("%s is left out, since Amrita reads only %s", amritaIgnored, amritaVariable)
	}
	if value := amritaValue.FindStringSubmatch(strings.TrimSpace(setting[2])); value != nil {
		if threshold, err := strconv.ParseFloat(value[1], 64); err == nil && threshold > 0 && threshold <= 1 {
			return threshold
		}
	}
	d.note("%s is not set to a number above 0 and at most 1, as in =0.65, so the threshold is the default; correct it in the rule",
		amritaVariable)
	return ruleset.DefaultThreshold
}
