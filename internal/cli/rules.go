package cli

import (
	"context"
	"errors"
	"fmt"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

type rulesCommand struct {
	Test     rulesTestCommand     `cmd:"" help:"Compile a rule set and run its examples, with no server."`
	Import   rulesImportCommand   `cmd:"" help:"Print another filter's config, or a word list, as a rule set."`
	Put      rulesPutCommand      `cmd:"" help:"Publish a rule set with the word lists that it names."`
	Get      rulesGetCommand      `cmd:"" help:"Print a rule set as its author wrote it."`
	List     rulesListCommand     `cmd:"" help:"List the rule sets in force."`
	History  rulesHistoryCommand  `cmd:"" help:"List the changes to a rule set, newest first."`
	Rollback rulesRollbackCommand `cmd:"" help:"Publish an earlier revision again."`
	Delete   rulesDeleteCommand   `cmd:"" help:"Take a rule set out of force. Its history stays."`
	Prune    rulesPruneCommand    `cmd:"" help:"Remove the older part of a rule set's history for good, and free its space."`
}

// changeFlags are those of every command that changes a rule set.
type changeFlags struct {
	remote
	Etag string `help:"Change nothing unless this is still the rule set's etag."`
	JSON bool   `help:"Print the server's answer as JSON."`
}

func inForce(verb string, set *moderatorv1.RuleSet) string {
	return fmt.Sprintf("%s %s: revision %s is in force, etag %s.", verb, set.GetName(), set.GetRevision(), set.GetEtag())
}

type rulesRollbackCommand struct {
	Name     string `arg:"" help:"The rule set."`
	Revision string `arg:"" optional:"" help:"A revision from its history (default: undo the last change)."`
	changeFlags
}

func (c *rulesRollbackCommand) Run(ctx context.Context, t *terminal) error {
	response, err := c.rules.RollbackRuleSet(ctx, &moderatorv1.RollbackRuleSetRequest{Name: c.Name, Revision: c.Revision, Etag: c.Etag})
	if err != nil {
		return err
	}
	return t.report(c.JSON, response, inForce("Rolled back", response.GetRuleSet()), response.GetUnsaved())
}

type rulesDeleteCommand struct {
	Name string `arg:"" help:"The rule set."`
	changeFlags
}

func (c *rulesDeleteCommand) Run(ctx context.Context, t *terminal) error {
	response, err := c.rules.DeleteRuleSet(ctx, &moderatorv1.DeleteRuleSetRequest{Name: c.Name, Etag: c.Etag})
	if err != nil {
		return err
	}
	return t.report(c.JSON, response, fmt.Sprintf("Deleted %[1]s. To undo: moderatord rules rollback %[1]s", c.Name), response.GetUnsaved())
}

type rulesPruneCommand struct {
	Name string `arg:"" help:"The rule set."`
	Keep int32  `default:"10" help:"How many of the newest history entries stay."`
	JSON bool   `help:"Print the server's answer as JSON."`
	remote
}

func (c *rulesPruneCommand) Run(ctx context.Context, t *terminal) error {
	if c.Keep < 1 {
		return errors.New("--keep must be at least 1, for the latest change")
	}
	response, err := c.rules.PruneRuleSet(ctx, &moderatorv1.PruneRuleSetRequest{Name: c.Name, Keep: c.Keep})
	if err != nil {
		return err
	}
	return t.report(c.JSON, response, fmt.Sprintf("Pruned %s: removed %d of its history entries.", c.Name, response.GetRemoved()))
}
