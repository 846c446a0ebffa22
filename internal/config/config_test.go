package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/llm"
)

var fakeKey = "sk-" + strings.Repeat("a1B2", 8)

func TestModels(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TEST_KEY", fakeKey+"\n")
	test.WriteFile(t, filepath.Join(folder, "chat.key"), "\uFEFFfrom-a-file\r\n")
	text := `models:
  small: {url: &local "http://127.0.0.1:11434/v1", model: qwen3, api_key_env: TEST_KEY, api: openai}
  guard: {url: *local, model: 3.10, guard: llama_guard}
  rater: {url: *local, model: m, guard: classifier, labels: [INJECTION, 2]}
  chat:
    url: https://models.example/v1
    model: big
    api_key_file: chat.key
    multimodal: true
    proxy: true
    api: anthropic
    concurrency: 2
    extra_body: {thinking: {type: disabled}, temperature: null}
`
	want := map[string]llm.Endpoint{
		"small": {URL: "http://127.0.0.1:11434/v1", Model: "qwen3", Key: llm.Key(fakeKey)},
		"guard": {URL: "http://127.0.0.1:11434/v1", Model: "3.10", Guard: llm.LlamaGuard},
		"rater": {URL: "http://127.0.0.1:11434/v1", Model: "m", Guard: llm.Classifier, Labels: []string{"INJECTION", "2"}, Threshold: 0.5},
		"chat": {
			URL: "https://models.example/v1", Model: "big", Key: "from-a-file", Multimodal: true, Proxy: true, Concurrency: 2,
			API:       llm.Anthropic,
			ExtraBody: map[string]any{"thinking": map[string]any{"type": "disabled"}, "temperature": nil},
		},
	}
	for name, saved := range map[string]string{
		"clean": text, "Notepad": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), "markers": "---\n" + text + "---\n",
	} {
		c, err := Load(test.WriteFile(t, filepath.Join(folder, "config.yaml"), saved))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(want, c.Models); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		encoded, _ := json.Marshal(c)
		if printed := fmt.Sprintf("%v %+v %#v %s", c, c, c, encoded); strings.Contains(printed, fakeKey) {
			t.Errorf("the key is in %s", printed)
		}
	}
}

func TestEmptyFilesAreValid(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "models:\n", "{}"} {
		if c, err := Parse("c.yaml", []byte(text)); err != nil || len(c.Models) != 0 {
			t.Errorf("%q: %v, %v", text, c, err)
		}
	}
}

func TestMistakesNameTheLineAndNeverTheKey(t *testing.T) {
	t.Setenv("TEST_HEADER", "Bearer "+fakeKey)
	const model = "models:\n  m:\n    url: http://127.0.0.1/v1\n    model: m\n    "
	for text, want := range map[string]string{
		"modles: {}":                            `c.yaml:1: unknown key "modles" here; did you mean "models"?`,
		"models: KEY":                           "c.yaml:1: models must be keys with values",
		"models: {}\n---\nmodels: {}":           "c.yaml:2: a second document",
		"models:\n  m: {model: m}":              "c.yaml:2: a model needs both url and model",
		"models:\n  m: {url: KEY}":              "c.yaml:2: url must be an http or https",
		"models:\n  m: {url: 'http://u:KEY@h'}": "c.yaml:2: url must not hold a user",
		"models:\n\tm: KEY":                     "c.yaml:2: the line is indented with a tab",
		model + "api_key: KEY":                  `c.yaml:5: unknown key "api_key" here; use one of url, model, api_key_env`,
		model + "KEY: x":                        "c.yaml:5: unknown key",
		model + "api_key_env: KEY":              "c.yaml:5: api_key_env names an environment variable that is missing",
		model + "api_key_env: TEST_HEADER":      "holds spaces",
		model + "api_key_file: KEY":             "c.yaml:5: api_key_file names a file that cannot be read",
		model + "multimodal: KEY":               "c.yaml:5: multimodal is not valid; write true or false",
		model + "concurrency: 0":                "c.yaml:5: concurrency is not valid; use a whole number from 1",
		model + "guard: KEY":                    "is unknown; use one of llama_guard, qwen3guard",
		model + "guard: classifier":             "c.yaml:5: a classifier needs the labels",
		model + "labels: [A]":                   "c.yaml:5: labels and threshold are for a classifier",
		model + "guard: classifier\n    labels: A\n    threshold: 50": "c.yaml:7: threshold must be above 0, and at most 1",
		model + "guard: classifier\n    labels: A\n    proxy: true":   "c.yaml:5: a classifier only rates texts",
		model + "api: KEY":                   "use one of openai, anthropic",
		model + "model: again":               `c.yaml:5: key "model" appears twice`,
		model + "extra_body: {stream: true}": "c.yaml:5: extra_body cannot set stream",
		model + "extra_body: {a: .nan}":      "c.yaml:5: extra_body has a value that JSON cannot hold",
	} {
		_, err := Parse("c.yaml", []byte(strings.ReplaceAll(text, "KEY", fakeKey)))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), fakeKey[:8]) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAddJudge(t *testing.T) {
	const address = "http://127.0.0.1:11434/v1"
	t.Setenv(JudgeKeyEnv, fakeKey)
	c := &Config{}
	if err := c.AddJudge("", ""); err != nil || c.Models != nil {
		t.Fatalf("without flags: %v, %v", c.Models, err)
	}
	if c.AddJudge(address, "") == nil || c.AddJudge("", "qwen3") == nil || c.AddJudge("localhost:11434", "qwen3") == nil {
		t.Error("a missing flag or a bad URL was accepted")
	}
	test.NoError(t, c.AddJudge(address, "qwen3"))
	if diff := cmp.Diff(llm.Endpoint{URL: address, Model: "qwen3", Key: llm.Key(fakeKey)}, c.Models["judge"]); diff != "" {
		t.Error(diff)
	}
	if c.AddJudge(address, "other") == nil {
		t.Error("a configured model was replaced")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("models:\n  m: &a {url: 'http://h/v1', model: m, extra_body: {a: [1, *a]}}\n")
	f.Add("models: {m: {url: 'http://h', model: m, concurrency: 3}}")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "file") || strings.Contains(text, `\`) {
			t.Skip("it could name any file on this machine")
		}
		c, err := Parse("c.yaml", []byte(text))
		if err != nil {
			return
		}
		for name, model := range c.Models {
			if name == "" || model.Model == "" || checkURL(model.URL) != nil {
				t.Errorf("accepted %q: %+v", name, model)
			}
		}
	})
}
