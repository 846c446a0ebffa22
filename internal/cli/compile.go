package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	"github.com/moderatord/moderatord/internal/text/textfile"
)

// modelFlags name the models that rule sets may use.
type modelFlags struct {
	Config     string `env:"MODERATORD_CONFIG" placeholder:"FILE" help:"The config file, which names the models and, for a server, its keys and certificates."`
	JudgeURL   string `name:"judge-url" env:"MODERATORD_JUDGE_URL" placeholder:"URL" help:"An OpenAI-compatible API for the model named judge. Its key, if any, is read from MODERATORD_JUDGE_KEY."`
	JudgeModel string `env:"MODERATORD_JUDGE_MODEL" placeholder:"NAME" help:"The model to ask for at --judge-url."`
}

// load reads the config file, and makes a client for each model.
func (f modelFlags) load() (*config.Config, engine.Options, error) {
	settings, err := config.Load(f.Config)
	if err != nil {
		return nil, engine.Options{}, err
	}
	err = settings.AddJudge(f.JudgeURL, f.JudgeModel)
	return settings, engine.Options{Models: llm.NewRegistry(settings.Models), Judges: &judge.Pool{}}, err
}

// compile compiles the rule set in a file or, for an empty path, the built-in one.
func (f modelFlags) compile(path string) (*engine.Engine, error) {
	_, options, err := f.load()
	if err != nil {
		return nil, err
	}
	return compileFile(path, options)
}

// compileFile looks for bases in the file's folder. children names the rule sets that led to this one.
func compileFile(path string, options engine.Options, children ...string) (*engine.Engine, error) {
	if path == "" {
		return engine.Compile(ruleset.DefaultName, engine.Default(), options)
	}
	src, err := ruleset.ReadFile(path, builtins.Catalogue())
	if err != nil {
		return nil, inFile(path, err)
	}
	name := nameOfFile(path, src)
	options.Base = func(base string) (*engine.Engine, error) {
		basePath, err := findRuleSet(filepath.Dir(path), base)
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(children, base):
			return nil, fmt.Errorf("%s: extending %q makes a cycle: %s", path, base, strings.Join(append(children, name, base), " extends "))
		case basePath == "" && base != ruleset.DefaultName:
			return nil, fmt.Errorf("%s extends %q, and no file beside it has that name; correct it, or fetch it with: "+
				"moderatord rules get %[2]s --dir %[3]s", path, base, filepath.Dir(path))
		}
		return compileFile(basePath, options, append(children, name)...)
	}
	compiled, err := engine.Compile(name, src, options)
	return compiled, inFile(path, err)
}

// ruleSetFiles leaves out a folder's JSON files, since word lists may be JSON too.
func ruleSetFiles(folder string) (paths []string, _ error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if kind := strings.ToLower(filepath.Ext(entry.Name())); !strings.HasPrefix(entry.Name(), ".") && (kind == ".yaml" || kind == ".yml") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// findRuleSet returns the file that `rules put` would publish under a name, or "".
func findRuleSet(folder, name string) (found string, _ error) {
	paths, _ := ruleSetFiles(folder) // a pipe has no folder
	for _, path := range append(paths, filepath.Join(folder, name+".json")) {
		data, err := os.ReadFile(path)
		text, _ := textfile.Decode(data, "")
		if err != nil || nameOfFile(path, ruleset.Source{Text: text}) != name {
			continue
		}
		if found != "" {
			return "", sameName(found, path, name)
		}
		found = path
	}
	return found, nil
}

func sameName(one, other, name string) error {
	return fmt.Errorf("%s and %s are both the rule set %q; rename one", one, other, name)
}

func nameOfFile(path string, src ruleset.Source) string {
	return cmp.Or(ruleset.NameOf(src), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

var problemLine = regexp.MustCompile(`(?m)^line (\d+):`)

// inFile names the file in a rule set's problems, found here or by a server.
func inFile(path string, err error) error {
	if problems, ok := errors.AsType[ruleset.Problems](err); ok {
		if problems[0].File != "" { // they are those of a base
			return err
		}
		return fmt.Errorf("the rule set is refused:\n%w", problems.In(path))
	}
	if hasReason(err, server.ReasonInvalidRuleSet) {
		return errors.New(problemLine.ReplaceAllString(status.Convert(err).Message(), strings.ReplaceAll(path, "$", "$$")+":$1:"))
	}
	return err
}

func hasReason(err error, reason string) bool {
	return slices.ContainsFunc(status.Convert(err).Details(), func(detail any) bool {
		info, ok := detail.(*errdetails.ErrorInfo)
		return ok && info.GetReason() == reason
	})
}
