package ruleset

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/e2e/test"
)

const schemaPath = "../../schema/ruleset.schema.json"

// everyKey uses each key of the format at least once.
const everyKey = `
$schema: ruleset.schema.json
name: all
description: every key
mode: shadow
extends: default
notice: No.
trusted_users: [1]
strikes: {limit: 3, within: 1h, ban: 7d}
rules:
  - {id: a, description: d, keywords: [a], keywords_file: l, encoding: gbk, separator: line, column: 1, homophones: true,
     scope: [input], action: redact, severity: low, replacement: x, category: c, guidance: g, shadow: true,
     normalize: true, case_sensitive: true, whole_word: false, except: b, except_regex: c,
     examples: {match: a, pass: [{text: b, name: n, arguments: "{}", system_prompt: s}]}}
  - {id: pii-contact, enabled: false}
  - regex: a
  - require: [a]
  - similar: {to: a, to_file: l, encoding: gbk, threshold: 0.5}
  - tool: {allow: a}
  - tool: {name: a, argument: b, regex: c, require: d, min: 1, max: 2}
  - {builtin: injection, threshold: 1, model_file: l, escalate: small}
  - {builtin: pii, types: ip}
  - {builtin: general, profile: strict}
  - judge: {model: m, prompt: p, dimension: political, template: t, language: zh, method: text, context: 1, categories: [S1],
      with_system_prompt: true, timeout: 3s, on_error: allow, error_text: e, controversial: pass}
review: {max_retries: 2, model: m, fallback_model: f, fallback_from: 1, fallback_multimodal: true,
  instruction: i, system_prompt: s, failure_text: f, error_text: e, timeout: 9s}
`

func validate(t *testing.T, document string) error {
	t.Helper()
	var value any
	test.NoError(t, yaml.Unmarshal([]byte(document), &value))
	return test.Must(jsonschema.NewCompiler().Compile(schemaPath)).Validate(value)
}

func TestSchemaAndParserKnowTheSameKeys(t *testing.T) {
	files := map[string][]byte{"l": []byte("a")}
	if _, problems := parseWithBuiltins(Source{Text: everyKey, Files: files}); problems != nil {
		t.Error(problems)
	}
	if err := validate(t, everyKey); err != nil {
		t.Error(err)
	}

	var schema any
	test.NoError(t, json.Unmarshal([]byte(test.ReadFile(schemaPath)), &schema))
	inSchema := propertyNames(schema)
	for _, key := range inSchema {
		if !strings.Contains(everyKey, key+":") {
			t.Errorf("the schema has %q, which this test does not give the parser", key)
		}
	}
	// The parser lists a section's keys when it meets one that it does not know.
	_, problems := parseWithBuiltins(Source{Text: strings.ReplaceAll(everyKey, "{", "{qqqqqqqq: 0, ") + "qqqqqqqq: 0", Files: files})
	for _, listed := range regexp.MustCompile(`use one of (.*)`).FindAllStringSubmatch(problems.Error(), -1) {
		for key := range strings.SplitSeq(listed[1], ", ") {
			if !slices.Contains(inSchema, key) {
				t.Errorf("the schema lacks %q", key)
			}
		}
	}
}

func propertyNames(node any) (names []string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			names = append(names, propertyNames(item)...)
		}
	case map[string]any:
		properties, _ := node["properties"].(map[string]any)
		for name := range properties {
			names = append(names, name)
		}
		for _, value := range node {
			names = append(names, propertyNames(value)...)
		}
	}
	return names
}

func TestSchemaRefusesCommonMistakes(t *testing.T) {
	for _, document := range []string{
		"name: a", "rules: [{id: a, enabled: true}]", "rules: [{keyword: a}]",
		"rules: [{regex: a, keywords: b}]", "rules: [{regex: a, action: deny}]",
	} {
		if validate(t, document) == nil {
			t.Errorf("%q is valid", document)
		}
	}
}
