package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/internal/config"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server"
)

// modelFlags name the models that rule sets may use.
type modelFlags struct {
	Config     string `env:"MODERATORD_CONFIG" placeholder:"FILE" help:"The config file, which names the models and, for a server, its keys and certificates."`
	JudgeURL   string `name:"judge-url" env:"MODERATORD_JUDGE_URL" placeholder:"URL" help:"An OpenAI-compatible API for the model named judge. Its key, if any, is read from MODERATORD_JUDGE_KEY."`
	JudgeModel string `env:"MODERATORD_JUDGE_MODEL" placeholder:"NAME" help:"The model to ask for at --judge-url."`
}

func (f modelFlags) settings() (*config.Config, error) {
	settings, err := config.Load(f.Config)
	if err != nil {
		return nil, err
	}
	return settings, settings.AddJudge(f.JudgeURL, f.JudgeModel)
}

func (f modelFlags) engineOptions() (engine.Options, error) {
	settings, err := f.settings()
	if err != nil {
		return engine.Options{}, err
	}
	return engineOptionsOf(settings), nil
}

func engineOptionsOf(settings *config.Config) engine.Options {
	return engine.Options{Models: llm.NewRegistry(settings.Models), Judges: &judge.Pool{}}
}

// compile compiles the rule set in a file or, for an empty path, the built-in one.
func (f modelFlags) compile(path string) (*engine.Engine, error) {
	options, err := f.engineOptions()
	if err != nil {
		return nil, err
	}
	return compileFile(path, options)
}

func compileFile(path string, options engine.Options) (*engine.Engine, error) {
	if path == "" {
		return engine.Compile(ruleset.DefaultName, engine.Default(), options)
	}
	src, err := ruleset.ReadFile(path, builtins.Catalogue())
	if err != nil {
		return nil, inFile(path, err)
	}
	compiled, err := engine.Compile(nameOfFile(path, src), src, options)
	return compiled, inFile(path, err)
}

func nameOfFile(path string, src ruleset.Source) string {
	return cmp.Or(ruleset.NameOf(src), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

var problemLine = regexp.MustCompile(`(?m)^line (\d+):`)

// inFile names the file in a rule set's problems, found here or by a server.
func inFile(path string, err error) error {
	if problems, ok := errors.AsType[ruleset.Problems](err); ok {
		return fmt.Errorf("the rule set is refused:\n%w", problems.In(path))
	}
	failure := status.Convert(err)
	for _, detail := range failure.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetReason() == server.ReasonInvalidRuleSet {
			return errors.New(problemLine.ReplaceAllString(failure.Message(), strings.ReplaceAll(path, "$", "$$")+":$1:"))
		}
	}
	return err
}
