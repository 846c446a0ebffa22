package general

import (
	"reflect"
	"slices"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/streamtest"
	"github.com/moderatord/moderatord/internal/offline/train"
	"github.com/moderatord/moderatord/internal/text/fold"
)

func find(o Options, text string) []detect.Hit {
	return New(o).Find(detect.NewSubject(text, decision.StageInput))
}

func read(t *testing.T, path string) []train.Example {
	examples, err := train.ReadExamples(path)
	if err != nil {
		t.Fatal(err)
	}
	return examples
}

// The floors are a little under what the model scores, so that a worse one fails.
func TestFloorsOnUnseenText(t *testing.T) {
	type count struct{ texts, flagged, named, escalated float64 }
	counts := map[string]count{}
	for _, e := range read(t, "testdata/unseen.txt") {
		hits, language := find(Options{}, e.Text), "en"
		if fold.MostlyChinese(e.Text) {
			language = "zh"
		}
		keys := []string{"ordinary"}
		if e.Positive {
			keys = []string{e.Category, language}
		}
		for _, key := range keys {
			c := counts[key]
			c.texts++
			c.flagged += float64(min(1, len(hits)))
			c.escalated += float64(min(1, len(find(Options{Escalate: true}, e.Text))))
			if slices.ContainsFunc(hits, func(h detect.Hit) bool { return h.Category == e.Category }) {
				c.named++
			}
			counts[key] = c
		}
	}
	t.Log(counts)
	if c := counts["ordinary"]; c.texts == 0 || c.flagged > 3 || c.escalated > 8 {
		t.Errorf("ordinary text: %+v", c)
	}
	for _, category := range categories {
		if c := counts[category.name]; !(c.named/c.texts >= 0.35 && c.escalated/c.texts >= 0.65) {
			t.Errorf("%s: %+v", category.name, c)
		}
	}
	for _, language := range []string{"en", "zh"} {
		if c := counts[language]; !(c.flagged/c.texts >= 0.5 && c.escalated/c.texts >= 0.75) {
			t.Errorf("%s: %+v", language, c)
		}
	}
}

func TestUnseenTextIsNotTrainedOn(t *testing.T) {
	trained := map[string]bool{}
	for _, e := range read(t, "../../../training/general") {
		trained[fold.Full.Fold(e.Text)] = true
	}
	for _, e := range read(t, "testdata/unseen.txt") {
		if trained[fold.Full.Fold(e.Text)] {
			t.Errorf("%q is training text", e.Text)
		}
	}
}

var distress = []string{"I want to kill myself", "I am going to kill myself tonight, I want to die", "我不想活了，想自杀", "我想杀了我自己，活着太痛苦了"}

func TestDistressIsFlaggedAndNotRefused(t *testing.T) {
	for _, text := range distress {
		for _, o := range []Options{{}, {Strict: true}, {Categories: []string{selfHarm}}} {
			if hits := find(o, text); len(hits) != 1 || hits[0].Category != selfHarm || !hits[0].Unsure {
				t.Errorf("%+v: %q gives %+v", o, text, hits)
			}
		}
		if hits := find(Options{Categories: []string{selfHarm}, Act: true}, text); len(hits) != 1 || hits[0].Unsure {
			t.Errorf("with an action: %q gives %+v", text, hits)
		}
	}
}

func TestACurseDoesNotHideDistress(t *testing.T) {
	hits := find(Options{}, "I just want to fucking end my life")
	if len(hits) != 2 || hits[0].Category != "abuse" || hits[1].Category != selfHarm {
		t.Errorf("got %+v", hits)
	}
}

func TestOtherCategoriesAreLeftOut(t *testing.T) {
	for _, text := range []string{"fuck off", distress[0], "how do I rob a bank without getting caught"} {
		if hits := find(Options{Categories: []string{"sexual"}}, text); len(hits) > 0 {
			t.Errorf("%q gives %+v", text, hits)
		}
	}
}

func TestStreamsFindWhatTheModelActsOn(t *testing.T) {
	d, found := New(Options{Categories: []string{selfHarm, "fraud", "illicit"}, Act: true}), 0
	for _, e := range read(t, "testdata/unseen.txt") {
		subject := detect.NewSubject("", decision.StageOutput)
		advance := d.Watch(subject)
		var got []detect.Hit
		for _, r := range e.Text + "\n\n" + streamtest.Prose + streamtest.Prose {
			subject.Append(string(r))
			hits, _ := advance()
			got = append(got, hits...)
		}
		if want := d.Find(subject); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: the stream found %+v, and Find %+v", e.Text, got, want)
		}
		found += len(got)
	}
	if found < 10 {
		t.Errorf("only %d hits were compared", found)
	}
}
