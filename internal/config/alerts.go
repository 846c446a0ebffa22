package config

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/observe/alert"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

const maxBurst = 1000

func readAlerts(file section) (targets []alert.Target) {
	for i, entry := range file.Items("alerts") {
		before := file.ProblemCount()
		t := readAlert(file.open(entry, "an alert", "{type: webhook, url_env: ALERT_URL}"))
		if fault := alertFault(t); fault != "" && file.ProblemCount() == before {
			file.problemf(entry.Line, "%s", fault)
		}
		t.Name = cmp.Or(t.Name, fmt.Sprintf("%s-%d", t.Kind, i+1))
		if slices.ContainsFunc(targets, func(other alert.Target) bool { return other.Name == t.Name }) {
			file.problemf(entry.Line, "an earlier alert has the same name; rename one")
		}
		targets = append(targets, t)
	}
	return targets
}

func readAlert(s section) alert.Target {
	t := alert.NewTarget()
	t.Kind = yamlread.Choice(s.Mapping, "type", "", alert.Webhook, alert.Slack, alert.WeCom, alert.DingTalk, alert.Feishu, alert.OneBot)
	t.Name = s.text("name")
	t.URL, t.Secret = alert.Secret(cmp.Or(s.text("url"), s.secret("url"))), alert.Secret(s.secret("secret"))
	if s.Has("url") && (s.Has("url_env") || s.Has("url_file")) {
		s.problemf(s.LineOf("url"), "an alert has one URL; keep one of url, url_env and url_file")
	}
	if node := s.Node("user_id"); node != nil {
		number, err := strconv.ParseInt(node.Value, 10, 64)
		if err != nil || number <= 0 {
			s.problemf(node.Line, "user_id must be one QQ number; add an alert for each further one")
		}
		t.UserID = number
	}
	if node := s.Node("findings"); node != nil {
		t.Findings = readAlertFilter(s, node)
	}
	t.Trouble, t.Excerpt = s.Flag("trouble", t.Trouble), s.Flag("excerpt", t.Excerpt)
	t.Burst = s.Integer("burst", t.Burst, 1, maxBurst)
	if node := s.Node("interval"); node != nil {
		interval, err := time.ParseDuration(node.Value)
		if err != nil || interval < time.Second || interval > 24*time.Hour {
			s.problemf(node.Line, "interval must be a time from 1s to 24h, such as 5m")
		}
		t.Interval = interval
	}
	s.Close()
	return t
}

// alertFault says what is wrong with settings that are each well formed.
func alertFault(t alert.Target) string {
	address, err := url.Parse(string(t.URL))
	switch {
	case t.Kind == "" || t.URL == "":
		return "an alert needs a type and a URL, as in {type: webhook, url_env: ALERT_URL}"
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return "an alert's URL must be a whole http or https address, with no quotes inside the value"
	case t.Kind == alert.OneBot && t.UserID == 0:
		return "a onebot alert needs user_id, the QQ number to write to"
	case t.Kind != alert.OneBot && t.UserID != 0:
		return "only a onebot alert has a user_id; remove it"
	case t.Secret != "" && (t.Kind == alert.Slack || t.Kind == alert.WeCom):
		return fmt.Sprintf("a %s alert has no secret beside its URL; remove it", t.Kind)
	case t.Findings == nil && !t.Trouble:
		return "an alert with neither findings nor trouble would send nothing; remove it"
	}
	if _, err := alert.WebhookKey(t.Secret); err != nil && t.Kind == alert.Webhook {
		return err.Error()
	}
	return ""
}

// readAlertFilter reads `false`, or a mapping that replaces the default filter whole.
func readAlertFilter(target section, node *yaml.Node) *alert.Filter {
	if node.Kind != yaml.MappingNode {
		wanted := true
		if err := node.Decode(&wanted); err != nil || wanted {
			target.problemf(node.Line, "findings must be false, or a mapping such as {severity: high, categories: [injection, secret]}")
		}
		return nil
	}
	s := target.open(node, "findings", "")
	defer s.Close()
	return &alert.Filter{
		Severity:   yamlread.Choice(s.Mapping, "severity", "", decision.SeverityHigh, decision.SeverityMedium, decision.SeverityLow),
		Categories: readNames(s, "categories"),
		RuleSets:   readNames(s, "rule_sets"),
		Rules:      readNames(s, "rules"),
		Unsure:     s.Flag("unsure", false),
		Shadow:     s.Flag("shadow", false),
	}
}

func readNames(s section, key string) (names []string) {
	for _, entry := range s.NonEmptyEntries(key) {
		if strings.ContainsAny(entry.Text, ",，、") {
			s.problemf(entry.Line, "%s has a comma inside a name; write a list, as in [a, b], with ASCII commas", key)
		}
		names = append(names, strings.TrimSpace(entry.Text))
	}
	return names
}
