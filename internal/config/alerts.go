package config

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/observe/alert"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

const maxBurst = 1000

var alertKinds = []string{
	string(alert.Webhook), string(alert.Slack), string(alert.WeCom), string(alert.DingTalk), string(alert.Feishu), string(alert.OneBot),
}

func (r *reader) alerts(n *yaml.Node) (targets []alert.Target) {
	if n.Kind != yaml.SequenceNode {
		if !isNull(n) {
			r.problem(n, "alerts must be a list, with entries such as `- {type: webhook, url_env: ALERT_URL}`")
		}
		return nil
	}
	for i, entry := range n.Content {
		t := r.alert(yamltext.Resolve(entry))
		if t.Name == "" {
			t.Name = fmt.Sprintf("%s-%d", t.Kind, i+1)
		}
		if slices.ContainsFunc(targets, func(other alert.Target) bool { return other.Name == t.Name }) {
			r.problem(entry, "an earlier alert has the same name; rename one")
		}
		targets = append(targets, t)
	}
	return targets
}

func (r *reader) alert(n *yaml.Node) alert.Target {
	t, before := alert.NewTarget(), len(r.problems)
	once := func(field *alert.Secret, what, key string, read func(*yaml.Node, string) string) func(*yaml.Node) {
		return func(n *yaml.Node) {
			if *field != "" {
				r.problem(n, "an alert has one %s; remove %s", what, key)
			}
			*field = alert.Secret(read(n, key))
		}
	}
	r.fields(n, "an alert", fields{
		"type":        func(n *yaml.Node) { t.Kind = alert.Kind(r.oneOf(n, "type", alertKinds...)) },
		"name":        func(n *yaml.Node) { t.Name = r.text(n, "name") },
		"url":         once(&t.URL, "URL", "url", r.text),
		"url_env":     once(&t.URL, "URL", "url_env", r.secretFromEnv),
		"url_file":    once(&t.URL, "URL", "url_file", r.secretFromFile),
		"secret_env":  once(&t.Secret, "secret", "secret_env", r.secretFromEnv),
		"secret_file": once(&t.Secret, "secret", "secret_file", r.secretFromFile),
		"user_id":     func(n *yaml.Node) { t.UserID = r.qqNumber(n) },
		"findings":    func(n *yaml.Node) { t.Findings = r.alertFilter(n) },
		"trouble":     func(n *yaml.Node) { t.Trouble = r.boolean(n, "trouble") },
		"excerpt":     func(n *yaml.Node) { t.Excerpt = r.boolean(n, "excerpt") },
		"burst":       func(n *yaml.Node) { t.Burst = r.integer(n, "burst", 1, maxBurst) },
		"interval":    func(n *yaml.Node) { t.Interval = r.alertInterval(n) },
	})
	if len(r.problems) == before {
		if fault := alertFault(t); fault != "" {
			r.problem(n, "%s", fault)
		}
	}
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

// alertFilter reads `false`, or a mapping that replaces the default filter whole.
func (r *reader) alertFilter(n *yaml.Node) *alert.Filter {
	if n.Kind != yaml.MappingNode {
		if wanted := true; n.Decode(&wanted) != nil || wanted {
			r.problem(n, "findings must be false, or a mapping such as {severity: high, categories: [injection, secret]}")
		}
		return nil
	}
	f := &alert.Filter{}
	r.fields(n, "findings", fields{
		"severity": func(n *yaml.Node) {
			f.Severity = decision.Severity(r.oneOf(n, "severity",
				string(decision.SeverityHigh), string(decision.SeverityMedium), string(decision.SeverityLow)))
		},
		"categories": func(n *yaml.Node) { f.Categories = r.alertNames(n, "categories") },
		"rule_sets":  func(n *yaml.Node) { f.RuleSets = r.alertNames(n, "rule_sets") },
		"rules":      func(n *yaml.Node) { f.Rules = r.alertNames(n, "rules") },
		"unsure":     func(n *yaml.Node) { f.Unsure = r.boolean(n, "unsure") },
		"shadow":     func(n *yaml.Node) { f.Shadow = r.boolean(n, "shadow") },
	})
	return f
}

// alertNames reads one name or a list of them.
func (r *reader) alertNames(n *yaml.Node, what string) (names []string) {
	items := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		items = n.Content
	}
	if len(items) == 0 {
		r.problem(n, "%s is empty; list some, or leave it out to mean any", what)
	}
	for _, item := range items {
		name := r.text(yamltext.Resolve(item), "each of "+what)
		if strings.ContainsAny(name, ",，、") {
			r.problem(item, "%s has a comma inside a name; write a list, as in [a, b], with ASCII commas", what)
		}
		names = append(names, name)
	}
	return names
}

func (r *reader) qqNumber(n *yaml.Node) int64 {
	number, err := strconv.ParseInt(n.Value, 10, 64)
	if err != nil || number <= 0 {
		r.problem(n, "user_id must be one QQ number; add an alert for each further one")
	}
	return number
}

func (r *reader) alertInterval(n *yaml.Node) time.Duration {
	interval, err := time.ParseDuration(n.Value)
	if err != nil || interval < time.Second || interval > 24*time.Hour {
		r.problem(n, "interval must be a time from 1s to 24h, such as 5m")
	}
	return interval
}
