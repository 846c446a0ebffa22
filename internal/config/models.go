package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
)

const (
	// JudgeKeyEnv holds the key of the model at --judge-url, if it needs one.
	JudgeKeyEnv = "MODERATORD_JUDGE_KEY"

	maxConcurrency = 4096
)

// AddJudge adds the model that --judge-url and --judge-model describe. It does
// nothing if both are empty.
func (c *Config) AddJudge(address, model string) error {
	if address == "" && model == "" {
		return nil
	}
	if address == "" || model == "" {
		return errors.New("--judge-url and --judge-model go together; give both")
	}
	if err := checkURL(address); err != nil {
		return fmt.Errorf("--judge-url %w", err)
	}
	if _, taken := c.Models[ruleset.DefaultJudgeModel]; taken {
		return fmt.Errorf("the config file already has a model named %q; rename it, or drop --judge-url and --judge-model",
			ruleset.DefaultJudgeModel)
	}
	key := strings.TrimSpace(os.Getenv(JudgeKeyEnv))
	if !oneWord(key) {
		return fmt.Errorf("%s holds spaces or several lines; it should hold the key and nothing else", JudgeKeyEnv)
	}
	if c.Models == nil {
		c.Models = map[string]llm.Endpoint{}
	}
	c.Models[ruleset.DefaultJudgeModel] = llm.Endpoint{URL: address, Model: model, Key: llm.Key(key)}
	return nil
}

func (r *reader) models(n *yaml.Node) map[string]llm.Endpoint {
	models := map[string]llm.Endpoint{}
	r.entries(n, "models", func(key, value *yaml.Node) {
		if name := r.text(key, "a model's name"); name != "" {
			models[name] = r.model(key, value)
		}
	})
	return models
}

func (r *reader) model(name, n *yaml.Node) (e llm.Endpoint) {
	before := len(r.problems)
	setKey := func(at *yaml.Node, key string) {
		if e.Key != "" {
			r.problem(at, "a model has one key; keep api_key_env or api_key_file")
		}
		e.Key = llm.Key(key)
	}
	r.fields(n, "a model", fields{
		"url": func(n *yaml.Node) {
			e.URL = strings.TrimSpace(n.Value)
			if err := checkURL(e.URL); err != nil {
				r.problem(n, "url %v", err)
			}
		},
		"model":        func(n *yaml.Node) { e.Model = r.text(n, "model") },
		"api_key_env":  func(n *yaml.Node) { setKey(n, r.secretFromEnv(n, "api_key_env")) },
		"api_key_file": func(n *yaml.Node) { setKey(n, r.secretFromFile(n, "api_key_file")) },
		"multimodal":   func(n *yaml.Node) { e.Multimodal = r.boolean(n, "multimodal") },
		"proxy":        func(n *yaml.Node) { e.Proxy = r.boolean(n, "proxy") },
		"concurrency":  func(n *yaml.Node) { e.Concurrency = r.integer(n, "concurrency", 1, maxConcurrency) },
		"extra_body":   func(n *yaml.Node) { e.ExtraBody = r.extraBody(n) },
		"guard": func(n *yaml.Node) {
			e.Guard = llm.Guard(r.oneOf(n, "guard", string(llm.LlamaGuard), string(llm.Qwen3Guard)))
		},
	})
	if len(r.problems) == before && (e.URL == "" || e.Model == "") {
		r.problem(name, `a model needs both url and model, as in {url: "http://127.0.0.1:11434/v1", model: qwen3}`)
	}
	return e
}

func (r *reader) extraBody(n *yaml.Node) map[string]any {
	body := map[string]any{}
	r.entries(n, "extra_body", func(key, node *yaml.Node) {
		switch key.Value {
		case "model", "messages", "stream", "response_format", "tools", "tool_choice":
			r.problem(key, "extra_body cannot set %s, which moderatord sets itself; remove it", key.Value)
			return
		}
		var value any
		err := node.Decode(&value)
		if err == nil {
			_, err = json.Marshal(value)
		}
		if err != nil {
			r.problem(node, "extra_body has a value that JSON cannot hold; quote its keys, and give each once")
		}
		body[key.Value] = value
	})
	return body
}

func checkURL(address string) error {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return errors.New("must be an http or https address, such as http://127.0.0.1:11434/v1")
	case parsed.User != nil:
		return errors.New("must not hold a user or password; give the key in an environment variable or a file")
	}
	return nil
}
