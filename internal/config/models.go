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
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

const (
	// JudgeKeyEnv holds the key of the model at --judge-url, if it needs one.
	JudgeKeyEnv = "MODERATORD_JUDGE_KEY"

	maxConcurrency   = 4096
	defaultThreshold = 0.5
	exampleModel     = `{url: "http://127.0.0.1:11434/v1", model: qwen3}`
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

func readModels(file section) map[string]llm.Endpoint {
	if yamlread.IsBlank(file.Node("models")) {
		return nil
	}
	s := file.open(file.Node("models"), "models", "{small: "+exampleModel+"}")
	models := map[string]llm.Endpoint{}
	for _, key := range s.Keys {
		name := strings.TrimSpace(key.Value)
		if name == "" {
			s.problemf(key.Line, "a model's name must be a text that is not empty")
		}
		models[name] = readModel(s, key)
	}
	return models
}

func readModel(models section, name *yaml.Node) llm.Endpoint {
	before := models.ProblemCount()
	s := models.open(models.Node(name.Value), "a model", exampleModel)
	e := llm.Endpoint{
		URL:         s.text("url"),
		Model:       s.text("model"),
		Key:         llm.Key(s.secret("api_key")),
		Multimodal:  s.Flag("multimodal", false),
		Proxy:       s.Flag("proxy", false),
		Concurrency: s.Integer("concurrency", 0, 1, maxConcurrency),
		ExtraBody:   readExtraBody(s),
		Guard:       yamlread.Choice(s.Mapping, "guard", "", llm.LlamaGuard, llm.Qwen3Guard, llm.Classifier),
	}
	if yamlread.Choice(s.Mapping, "api", "openai", "openai", llm.Anthropic) == llm.Anthropic {
		e.API = llm.Anthropic
	}
	readClassifier(s, &e)
	s.Close()
	if err := checkURL(e.URL); e.URL != "" && err != nil {
		s.problemf(s.LineOf("url"), "url %v", err)
	}
	if s.ProblemCount() == before && (e.URL == "" || e.Model == "") {
		s.problemf(name.Line, "a model needs both url and model, as in %s", exampleModel)
	}
	return e
}

func readClassifier(s section, e *llm.Endpoint) {
	labels, threshold := yamlread.Texts(s.NonEmptyEntries("labels")), s.Number("threshold", defaultThreshold)
	if e.Guard != llm.Classifier {
		if s.Has("labels") || s.Has("threshold") {
			s.problemf(s.LineOf("labels"), "labels and threshold are for a classifier; add guard: classifier, or remove them")
		}
		return
	}
	e.Labels, e.Threshold = labels, threshold
	switch {
	case !s.Has("labels"):
		s.problemf(s.LineOf("guard"), "a classifier needs the labels that are hits, such as labels: [INJECTION]; see id2label in its config.json")
	case threshold <= 0 || threshold > 1:
		s.problemf(s.LineOf("threshold"), "threshold must be above 0, and at most 1")
	case e.Proxy || e.Multimodal || e.API != llm.OpenAI:
		s.problemf(s.LineOf("guard"), "a classifier only rates texts; remove proxy, multimodal and api")
	}
}

func readExtraBody(model section) map[string]any {
	if yamlread.IsBlank(model.Node("extra_body")) {
		return nil
	}
	s := model.open(model.Node("extra_body"), "extra_body", "{temperature: 0}")
	body := map[string]any{}
	for _, key := range s.Keys {
		switch key.Value {
		case "model", "messages", "stream", "response_format", "tools", "tool_choice":
			s.problemf(key.Line, "extra_body cannot set %s, which moderatord sets itself; remove it", key.Value)
		}
		var value any
		err := s.Node(key.Value).Decode(&value)
		if err == nil {
			_, err = json.Marshal(value)
		}
		// The error is not passed on, since it quotes the value.
		if err != nil {
			s.problemf(s.LineOf(key.Value), "extra_body has a value that JSON cannot hold; quote its keys, and give each once")
		}
		body[key.Value] = value
	}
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
