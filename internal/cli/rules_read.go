package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/ruleset"
)

type rulesGetCommand struct {
	Name     string `arg:"" help:"The rule set."`
	Revision string `help:"A revision from its history (default: the one in force)."`
	Dir      string `xor:"output" help:"Save it as NAME.yaml, with its word lists, in this folder. No file is overwritten."`
	JSON     bool   `xor:"output" help:"Print it as JSON, with its etag and files."`
	remote
}

func (c *rulesGetCommand) Run(ctx context.Context, t *terminal) error {
	response, err := c.rules.GetRuleSet(ctx, &moderatorv1.GetRuleSetRequest{Name: c.Name, Revision: c.Revision})
	if err != nil {
		return err
	}
	set := response.GetRuleSet()
	switch {
	case c.JSON:
		return t.printJSON(response)
	case c.Dir != "":
		return saveRuleSet(t, c.Dir, set)
	}
	if names := slices.Sorted(maps.Keys(set.GetFiles())); len(names) > 0 {
		fmt.Fprintf(t.err, "note: it names %s; --dir saves the files too\n", printable(strings.Join(names, ", ")))
	}
	source := set.GetSource()
	if isTerminal(t.out) {
		source = printableLines(strings.ReplaceAll(source, "\r\n", "\n"))
	}
	_, err = io.WriteString(t.out, source)
	return err
}

func saveRuleSet(t *terminal, dir string, set *moderatorv1.RuleSet) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// The names come from the server, and must not lead out of the folder.
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()

	files := map[string][]byte{set.GetName() + ".yaml": []byte(set.GetSource())}
	for name, content := range set.GetFiles() {
		files[ruleset.PathOf(name)] = content
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the file %q would lie outside %s; use --json to read it", name, dir)
		}
		if _, err := folder.Lstat(name); err == nil {
			return fmt.Errorf("%s exists already; give an empty folder", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		if err := folder.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := folder.WriteFile(name, files[name], 0o644); err != nil {
			return err
		}
		fmt.Fprintln(t.out, printable(filepath.Join(dir, name)))
	}
	return nil
}

type rulesListCommand struct {
	Deleted bool `help:"List the deleted rule sets instead."`
	JSON    bool `help:"Print JSON Lines."`
	remote
}

func (c *rulesListCommand) Run(ctx context.Context, t *terminal) error {
	sets := pages(everyItem, func(token string) ([]*moderatorv1.RuleSet, string, error) {
		page, err := c.rules.ListRuleSets(ctx, &moderatorv1.ListRuleSetsRequest{PageToken: token, Deleted: c.Deleted})
		return page.GetRuleSets(), page.GetNextPageToken(), err
	})
	columns := []string{"NAME", "REVISION", "UPDATED", "AUTHOR", "ETAG", "EXTENDS"}
	return printList(t, sets, c.JSON, columns, func(set *moderatorv1.RuleSet) []string {
		if set.GetBuiltin() {
			return []string{set.GetName(), set.GetRevision(), "built in", "", "", ""}
		}
		return []string{set.GetName(), set.GetRevision(), localTime(set.GetUpdateTime()), set.GetAuthor(), set.GetEtag(), set.GetExtends()}
	})
}

type rulesHistoryCommand struct {
	Name string `arg:"" help:"The rule set."`
	JSON bool   `help:"Print JSON Lines."`
	remote
}

func (c *rulesHistoryCommand) Run(ctx context.Context, t *terminal) error {
	changes := pages(everyItem, func(token string) ([]*moderatorv1.Revision, string, error) {
		page, err := c.rules.ListRevisions(ctx, &moderatorv1.ListRevisionsRequest{Name: c.Name, PageToken: token})
		return page.GetRevisions(), page.GetNextPageToken(), err
	})
	columns := []string{"SEQUENCE", "CHANGE", "REVISION", "TIME", "AUTHOR", "SUMMARY"}
	return printList(t, changes, c.JSON, columns, func(r *moderatorv1.Revision) []string {
		return []string{fmt.Sprint(r.GetSequence()), r.GetKind(), r.GetRevision(), localTime(r.GetCreateTime()), r.GetAuthor(), summarize(r)}
	})
}

// summarize gives a history entry's diff in a few words.
func summarize(r *moderatorv1.Revision) string {
	var parts []string
	say := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	diff := r.GetDiff()
	say(r.GetRestoredSequence() > 0, "back to %d", r.GetRestoredSequence())
	say(diff.GetMode() != "", "mode %s", diff.GetMode())
	for _, rule := range diff.GetRules() {
		added, removed := rule.GetAddedCount(), rule.GetRemovedCount()
		entries := rule.GetKind() == "changed" && added+removed > 0
		say(entries, "%s +%d -%d", rule.GetRuleId(), added, removed)
		say(!entries || rule.GetSettingsChanged(), "%s %s", rule.GetRuleId(), rule.GetKind())
	}
	say(diff.GetRulesOmitted() > 0, "%d more", diff.GetRulesOmitted())
	say(diff.GetSettingsChanged(), "settings changed")
	say(diff.GetReordered(), "rules reordered")
	say(diff != nil && parts == nil, "same rules")
	return strings.Join(parts, ", ")
}
