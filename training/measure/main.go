// Command measure prints a builtin's figures on sources that its model has not
// seen. It trains a model without each group of the recipe's sources in turn,
// and runs the whole builtin, patterns included, on that group.
//
//	go run ./training/measure FIGURES.yaml DATA...
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/general"
	"github.com/moderatord/moderatord/internal/detect/injection"
	"github.com/moderatord/moderatord/internal/offline/train"
)

// builtins makes each builtin's detector with another model. Wide is as for a rule that escalates.
var builtins = map[string]func(model *classify.Model, wide bool) detect.Detector{
	"injection": func(model *classify.Model, wide bool) detect.Detector {
		return injection.New(injection.Options{Threshold: 0.65, Model: model, Wide: wide})
	},
	"general": func(model *classify.Model, wide bool) detect.Detector {
		return general.New(general.Options{Model: model, Escalate: wide})
	},
}

// A result is what the builtin did with one example.
type result struct {
	train.Example
	Level classify.Level
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: measure FIGURES.yaml DATA")
	}
	figures, err := readFigures(args[0])
	if err != nil {
		return err
	}
	newDetector := builtins[figures.Builtin]
	if newDetector == nil {
		return fmt.Errorf("%s: no builtin is called %q", args[0], figures.Builtin)
	}
	recipe, err := train.ReadRecipe(filepath.Join(filepath.Dir(args[0]), figures.Recipe))
	if err != nil {
		return err
	}
	examples, err := train.ReadExamples(slices.Concat(recipe.Data, args[1:])...)
	if err != nil {
		return err
	}
	trainer, err := train.New(recipe, examples)
	if err != nil {
		return err
	}
	var results []result
	err = trainer.CrossValidate(context.Background(), func(file []byte, unseen []train.Example) error {
		model, err := classify.Load(file)
		if err != nil {
			return err
		}
		narrow, wide := newDetector(model, false), newDetector(model, true)
		for _, e := range append(unseen, figures.Plant.examples(unseen)...) {
			results = append(results, result{e, check(e, narrow, wide)})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return figures.print(os.Stdout, results)
}

func check(e train.Example, narrow, wide detect.Detector) classify.Level {
	subject := detect.NewSubject(e.Text, e.Stage)
	defer subject.Text.Release()
	if len(wide.Find(subject)) == 0 {
		return 0
	}
	switch hits := narrow.Find(subject); {
	case slices.ContainsFunc(hits, func(hit detect.Hit) bool { return !hit.Unsure }):
		return classify.Sure
	case len(hits) > 0:
		return classify.Unsure
	}
	return classify.Wide
}
