package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server"
)

type rulesPutCommand struct {
	File         string `arg:"" help:"The rule set, in YAML or JSON, or a folder of .yaml and .yml ones."`
	Name         string `help:"The name to publish under (default: its name key, else the file's name)."`
	ValidateOnly bool   `help:"Have the server check it, and publish nothing."`
	changeFlags
}

func (c *rulesPutCommand) Run(ctx context.Context, t *terminal) error {
	paths, err := c.paths()
	if err != nil {
		return err
	}
	// A base that loses a rule fits only once its children no longer drop that rule.
	var postponed []string
	for i, path := range paths {
		err := c.put(ctx, t, path)
		if hasReason(err, server.ReasonRuleSetInUse) && i < len(paths)-1 {
			postponed = append(postponed, path)
		} else if err != nil {
			return err
		}
	}
	for _, path := range slices.Backward(postponed) {
		if err := c.put(ctx, t, path); err != nil {
			return err
		}
	}
	return nil
}

// paths puts each base before the rule sets that extend it.
func (c *rulesPutCommand) paths() (paths []string, _ error) {
	if info, err := os.Stat(c.File); err != nil || !info.IsDir() {
		return []string{c.File}, err
	}
	if c.Name != "" || c.Etag != "" {
		return nil, errors.New("--name and --etag are for one rule set, not a folder")
	}
	files, err := ruleSetFiles(c.File)
	if err != nil {
		return nil, err
	}
	pathOf, baseOf := map[string]string{}, map[string]string{}
	for _, path := range files {
		src, err := ruleset.ReadFile(path, builtins.Catalogue())
		if err != nil {
			return nil, inFile(path, err)
		}
		name := nameOfFile(path, src)
		if pathOf[name] != "" {
			return nil, sameName(pathOf[name], path, name)
		}
		pathOf[name], baseOf[path] = path, ruleset.BaseOf(src)
	}
	seen := map[string]bool{"": true}
	var add func(path string)
	add = func(path string) {
		if !seen[path] {
			seen[path] = true
			add(pathOf[baseOf[path]])
			paths = append(paths, path)
		}
	}
	for _, path := range files {
		add(path)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no .yaml or .yml file", c.File)
	}
	return paths, nil
}

func (c *rulesPutCommand) put(ctx context.Context, t *terminal, path string) error {
	src, err := ruleset.ReadFile(path, builtins.Catalogue())
	if err != nil {
		return inFile(path, err)
	}
	response, err := c.rules.PutRuleSet(ctx, &moderatorv1.PutRuleSetRequest{
		Name:         cmp.Or(c.Name, nameOfFile(path, src)),
		Source:       src.Text,
		Files:        src.Files,
		Etag:         c.Etag,
		ValidateOnly: c.ValidateOnly,
	})
	if err != nil {
		return inFile(path, err)
	}
	set := response.GetRuleSet()
	line := inForce("Published", set)
	if c.ValidateOnly {
		line = fmt.Sprintf("%s is valid, as revision %s. Nothing was published.", set.GetName(), set.GetRevision())
	}
	return t.report(c.JSON, response, line, response.GetNotes()...)
}
