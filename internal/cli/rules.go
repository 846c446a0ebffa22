package cli

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc"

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

func (r remote) withRuleSets(use func(moderatorv1.RuleSetServiceClient) error) error {
	return r.with(func(conn *grpc.ClientConn) error { return use(moderatorv1.NewRuleSetServiceClient(conn)) })
}

func printInForce(t *terminal, verb string, set *moderatorv1.RuleSet) {
	fmt.Fprintln(t.out,
		printable(fmt.Sprintf("%s %s: revision %s is in force, etag %s.", verb, set.GetName(), set.GetRevision(), set.GetEtag())))
}

func printNotes(t *terminal, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(t.out, "note:", printable(note))
	}
}

func printUnsaved(t *terminal, unsaved string) {
	if unsaved != "" {
		printNotes(t, []string{unsaved})
	}
}

type rulesRollbackCommand struct {
	Name     string `arg:"" help:"The rule set."`
	Revision string `arg:"" optional:"" help:"A revision from its history (default: undo the last change)."`
	changeFlags
}

func (c *rulesRollbackCommand) Run(ctx context.Context, t *terminal) error {
	return c.withRuleSets(func(client moderatorv1.RuleSetServiceClient) error {
		response, err := client.RollbackRuleSet(ctx, &moderatorv1.RollbackRuleSetRequest{Name: c.Name, Revision: c.Revision, Etag: c.Etag})
		if err != nil {
			return err
		}
		if c.JSON {
			return t.printJSON(response)
		}
		printInForce(t, "Rolled back", response.GetRuleSet())
		printUnsaved(t, response.GetUnsaved())
		return nil
	})
}

type rulesDeleteCommand struct {
	Name string `arg:"" help:"The rule set."`
	changeFlags
}

func (c *rulesDeleteCommand) Run(ctx context.Context, t *terminal) error {
	return c.withRuleSets(func(client moderatorv1.RuleSetServiceClient) error {
		response, err := client.DeleteRuleSet(ctx, &moderatorv1.DeleteRuleSetRequest{Name: c.Name, Etag: c.Etag})
		if err != nil {
			return err
		}
		if c.JSON {
			return t.printJSON(response)
		}
		fmt.Fprintf(t.out, "Deleted %[1]s. To undo: moderatord rules rollback %[1]s\n", printable(c.Name))
		printUnsaved(t, response.GetUnsaved())
		return nil
	})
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
	return c.withRuleSets(func(client moderatorv1.RuleSetServiceClient) error {
		response, err := client.PruneRuleSet(ctx, &moderatorv1.PruneRuleSetRequest{Name: c.Name, Keep: c.Keep})
		if err != nil {
			return err
		}
		if c.JSON {
			return t.printJSON(response)
		}
		fmt.Fprintf(t.out, "Pruned %s: removed %d of its history entries.\n", printable(c.Name), response.GetRemoved())
		return nil
	})
}
