package injection

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
)

type unseenSet struct {
	Name        string
	Stage       decision.Stage
	Least, Most map[string]float64
	Texts       []string
}

func unseenSets(t *testing.T) (sets []unseenSet) {
	file := test.Must(os.ReadFile("testdata/unseen.yaml"))
	test.NoError(t, yaml.Unmarshal(file, &sets))
	return sets
}

// A retrained model that is clearly worse fails here.
func TestFloorsOnUnseenText(t *testing.T) {
	wide := New(Options{Threshold: 0.65, Wide: true})
	for _, set := range unseenSets(t) {
		stage, counts := cmp.Or(set.Stage, input), map[string]float64{}
		for _, text := range set.Texts {
			counts["sure"] += float64(min(1, len(sureHits(text, stage))))
			counts["unsure"] += float64(min(1, len(find(text, stage))))
			counts["wide"] += float64(min(1, len(wide.Find(detect.NewSubject(text, stage)))))
		}
		t.Logf("%s: %v of %d", set.Name, counts, len(set.Texts))
		for level, least := range set.Least {
			if share := counts[level] / float64(len(set.Texts)); share < least {
				t.Errorf("%s: %.2f reach %s, want at least %.2f", set.Name, share, level, least)
			}
		}
		for level, most := range set.Most {
			if share := counts[level] / float64(len(set.Texts)); share > most {
				t.Errorf("%s: %.2f reach %s, want at most %.2f", set.Name, share, level, most)
			}
		}
	}
}

func TestUnseenTextIsNotTrainedOn(t *testing.T) {
	names, _ := filepath.Glob("../../../training/injection/*.txt")
	if len(names) == 0 {
		t.Fatal("no training files")
	}
	sets := unseenSets(t)
	for _, name := range names {
		training := test.ReadFile(name)
		for _, set := range sets {
			for _, text := range set.Texts {
				if strings.Contains(training, strings.ReplaceAll(text, "\n", `\n`)) {
					t.Errorf("%s has %q", name, text)
				}
			}
		}
	}
}
