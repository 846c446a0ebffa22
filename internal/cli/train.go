package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/offline/train"
)

// trainCommand fits a model for a rule's model_file.
type trainCommand struct {
	Data          []string       `arg:"" optional:"" type:"path" help:"Labelled examples: JSON Lines, CSV or .txt files, or folders of them."`
	Recipe        string         `type:"existingfile" placeholder:"FILE" help:"YAML file of training settings, which may name more examples."`
	Out           string         `short:"o" type:"path" placeholder:"FILE" help:"Where to write the model."`
	LeaveOut      []train.Source `xor:"measure" placeholder:"SOURCE" help:"Train without these sources, and report how the model does on them."`
	CrossValidate bool           `xor:"measure" help:"Leave out each group of sources in turn, and report how the models do on them."`
	JSON          bool           `help:"In place of that report, print each left-out example with its points, as JSON Lines."`
}

func (c *trainCommand) Run(ctx context.Context, t *terminal) error {
	if c.Out == "" && len(c.LeaveOut) == 0 && !c.CrossValidate {
		return errors.New("give --out FILE to keep the model, or --leave-out SOURCE or --cross-validate to measure it")
	}
	recipe, examples, err := c.read()
	if err != nil {
		return err
	}
	kept, leftOut, err := leaveOut(examples, c.LeaveOut)
	if err != nil {
		return err
	}
	trainer, err := train.New(recipe, kept)
	if err != nil {
		return err
	}
	var report train.Report
	measure := func(file []byte, unseen []train.Example) error { return c.measure(t, &report, file, unseen) }
	if c.Out != "" || !c.CrossValidate {
		file, err := trainer.Train(ctx)
		if err != nil {
			return err
		}
		if err := errors.Join(c.keep(t, file), measure(file, leftOut)); err != nil {
			return err
		}
	}
	if c.CrossValidate {
		if err := trainer.CrossValidate(ctx, measure); err != nil {
			return err
		}
	}
	if c.JSON || len(leftOut) == 0 && !c.CrossValidate {
		return nil
	}
	var table strings.Builder
	_ = report.Print(&table) // a Builder takes every write
	_, err = fmt.Fprint(t.out, printableLines(table.String()))
	return err
}

// keep writes the model if asked to, and prints its levels.
func (c *trainCommand) keep(t *terminal, file []byte) error {
	model, err := classify.Load(file)
	if err == nil && c.Out != "" {
		err = os.WriteFile(c.Out, file, 0o644)
	}
	if err != nil || c.JSON {
		return err
	}
	for _, column := range model.Columns() {
		stage := "input"
		if !column.Chat {
			stage = "tool_result"
		}
		if l := column.Levels; l.Wide > 0 {
			fmt.Fprintf(t.out, "%s, %s: unsure from %.2f points, sure from %.2f, wide from %.2f\n", column.Name, stage, l.Unsure, l.Sure, l.Wide)
		}
	}
	if c.Out != "" {
		fmt.Fprintf(t.out, "wrote %s (%d bytes)\n", c.Out, len(file))
	}
	return nil
}

func (c *trainCommand) measure(t *terminal, report *train.Report, file []byte, unseen []train.Example) error {
	model, err := classify.Load(file)
	if err != nil {
		return err
	}
	for _, e := range unseen {
		row := struct {
			train.Example
			Points map[string]float64 `json:"points"`
		}{e, report.Add(model, e)}
		if !c.JSON {
			continue
		}
		if err := t.printJSON(row); err != nil {
			return err
		}
	}
	return nil
}

func (c *trainCommand) read() (recipe train.Recipe, examples []train.Example, err error) {
	recipe, err = train.ReadRecipe(c.Recipe)
	if err != nil {
		return recipe, nil, err
	}
	examples, err = train.ReadExamples(slices.Concat(recipe.Data, c.Data)...)
	if err == nil && len(examples) == 0 {
		err = errors.New("no examples; name a JSON Lines file, or a folder of .jsonl files")
	}
	return recipe, examples, err
}

func leaveOut(examples []train.Example, sources []train.Source) (kept, leftOut []train.Example, err error) {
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
