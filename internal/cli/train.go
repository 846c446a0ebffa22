package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/train"
)

// trainCommand fits a model for a rule's model_file.
type trainCommand struct {
	Data     []string `arg:"" optional:"" type:"path" help:"Labelled examples: JSON Lines files, or folders of them."`
	Recipe   string   `type:"existingfile" placeholder:"FILE" help:"YAML file of training settings, which may name more examples."`
	Out      string   `short:"o" type:"path" placeholder:"FILE" help:"Where to write the model."`
	LeaveOut []string `placeholder:"SOURCE" help:"Train without these sources, and report how the model does on them."`
}

func (c *trainCommand) Run(ctx context.Context, t *terminal) error {
	if c.Out == "" && len(c.LeaveOut) == 0 {
		return errors.New("give --out FILE to keep the model, or --leave-out SOURCE to measure it")
	}
	recipe, examples, err := c.read()
	if err != nil {
		return err
	}
	kept, leftOut, err := leaveOut(examples, c.LeaveOut)
	if err != nil {
		return err
	}
	model, err := train.Train(ctx, recipe, kept)
	if err != nil {
		return err
	}
	for _, stage := range []decision.Stage{decision.StageInput, decision.StageToolResult} {
		unsure, sure := model.Thresholds(stage)
		fmt.Fprintf(t.out, "%s: unsure from %.2f points, sure from %.2f\n", stage, unsure, sure)
	}
	if c.Out != "" {
		file := model.Bytes()
		if err := os.WriteFile(c.Out, file, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(t.out, "wrote %s (%d bytes)\n", c.Out, len(file))
	}
	if len(leftOut) == 0 {
		return nil
	}
	fmt.Fprintln(t.out)
	return train.Report(t.out, model, leftOut)
}

func (c *trainCommand) read() (recipe train.Recipe, examples []train.Example, err error) {
	recipe = train.DefaultRecipe()
	if c.Recipe != "" {
		recipe, err = train.ReadRecipe(c.Recipe)
		if err != nil {
			return recipe, nil, err
		}
	}
	examples, err = train.ReadExamples(slices.Concat(recipe.Data, c.Data)...)
	if err == nil && len(examples) == 0 {
		err = errors.New("no examples; name a JSON Lines file, or a folder of .jsonl files")
	}
	return recipe, examples, err
}

func leaveOut(examples []train.Example, sources []string) (kept, leftOut []train.Example, err error) {
	for _, e := range examples {
		if slices.Contains(sources, e.Source) {
			leftOut = append(leftOut, e)
		} else {
			kept = append(kept, e)
		}
	}
	for _, source := range sources {
		if !slices.ContainsFunc(leftOut, func(e train.Example) bool { return e.Source == source }) {
			return nil, nil, fmt.Errorf("--leave-out: no example has the source %q", source)
		}
	}
	return kept, leftOut, nil
}
