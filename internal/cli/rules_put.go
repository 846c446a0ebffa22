package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/ruleset"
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
	for _, path := range paths {
		if err := c.put(ctx, t, path); err != nil {
			return err
		}
	}
	return nil
}

// paths leaves out a folder's JSON files, since word lists may be JSON too.
func (c *rulesPutCommand) paths() (paths []string, _ error) {
	if info, err := os.Stat(c.File); err != nil || !info.IsDir() {
		return []string{c.File}, err
	}
	if c.Name != "" || c.Etag != "" {
		return nil, errors.New("--name and --etag are for one rule set, not a folder")
	}
	entries, err := os.ReadDir(c.File)
	if err != nil {
		return nil, err
	}
	pathOf := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(c.File, entry.Name())
		if kind := strings.ToLower(filepath.Ext(path)); strings.HasPrefix(entry.Name(), ".") || (kind != ".yaml" && kind != ".yml") {
			continue
		}
		src, err := ruleset.ReadFile(path, builtins.Catalogue())
		if err != nil {
			return nil, inFile(path, err)
		}
		name := nameOfFile(path, src)
		if pathOf[name] != "" {
			return nil, fmt.Errorf("%s and %s are both the rule set %q; rename one", pathOf[name], path, name)
		}
		pathOf[name], paths = path, append(paths, path)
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
	return c.withRuleSets(func(client moderatorv1.RuleSetServiceClient) error {
		response, err := client.PutRuleSet(ctx, &moderatorv1.PutRuleSetRequest{
			Name:         cmp.Or(c.Name, nameOfFile(path, src)),
			Source:       src.Text,
			Files:        src.Files,
			Etag:         c.Etag,
			ValidateOnly: c.ValidateOnly,
		})
		if err != nil {
			return inFile(path, err)
		}
		if c.JSON {
			return t.printJSON(response)
		}
		if set := response.GetRuleSet(); c.ValidateOnly {
			fmt.Fprintf(t.out, "%s is valid, as revision %s. Nothing was published.\n", printable(set.GetName()), printable(set.GetRevision()))
		} else {
			printInForce(t, "Published", set)
		}
		printNotes(t, response.GetNotes())
		return nil
	})
}
