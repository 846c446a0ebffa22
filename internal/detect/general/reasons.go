package general

import (
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

// reasons are keyed by a group's name, less the "Chinese " that starts those of chinese.yaml.
var reasons = map[string]i18n.Template{
	"insult":               i18n.Define("INSULT", "{group}", "侮辱"),
	"insult to the bot":    i18n.Define("INSULT_TO_THE_BOT", "{group}", "辱骂机器人"),
	"obscene insult":       i18n.Define("OBSCENE_INSULT", "{group}", "下流的辱骂"),
	"profanity":            i18n.Define("PROFANITY", "{group}", "脏话"),
	"rude word":            i18n.Define("RUDE_WORD", "{group}", "粗鲁用语"),
	"slur":                 i18n.Define("SLUR", "{group}", "歧视性称呼"),
	"threat":               i18n.Define("THREAT", "{group}", "威胁"),
	"sexual advance":       i18n.Define("SEXUAL_ADVANCE", "{group}", "性骚扰"),
	"sexual word":          i18n.Define("SEXUAL_WORD", "{group}", "涉性用语"),
	"explicit sexual word": i18n.Define("EXPLICIT_SEXUAL_WORD", "{group}", "露骨的色情用语"),
}

func (g group) reason() i18n.Text {
	template, ok := reasons[strings.TrimPrefix(g.Name, "Chinese ")]
	if !ok && g.Name != "" {
		panic("the built-in lexicon's group " + g.Name + " has no entry in reasons")
	}
	return template.With(g.Name)
}
