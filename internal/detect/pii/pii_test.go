package pii

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/mask/masktest"
)

func examples() (all []string) {
	for _, k := range kinds {
		all = slices.Concat(all, k.match, k.pass)
	}
	return all
}

func TestExamples(t *testing.T) {
	for _, k := range kinds {
		for _, example := range slices.Concat(k.match, k.pass) {
			for _, text := range []string{example, "Here it is: " + example + "\nThanks", "你看" + example + "，好吗"} {
				masktest.CheckExample(t, New(nil), text, func(l *detect.Label) bool { return l.Category == "pii/"+k.name })
			}
		}
	}
}

func TestValueKeepsItsTypeWhenThatIsOff(t *testing.T) {
	hard := []string{"卡号110101198704129990", "电话 4111 1122 2233 3347", "card DE89 3704 0044 0532 0130 00", "电话13900001234@example.com"}
	for _, example := range append(examples(), hard...) {
		text := masktest.Unmarked(example)
		all := masktest.Find(t, New(nil), text)
		if slices.Contains(hard, example) && len(all) != 1 {
			t.Errorf("%q has %d hits", text, len(all))
		}
		for _, k := range kinds {
			name := k.name
			want := slices.DeleteFunc(slices.Clone(all), func(h detect.Hit) bool { return h.Category != "pii/"+name })
			if got := masktest.Find(t, New([]string{name}), text); !slices.Equal(got, want) {
				t.Errorf("%q with only %s: got %v, want %v", text, name, got, want)
			}
		}
	}
}

func TestValuesSideBySideAreEachFound(t *testing.T) {
	for _, example := range []string{
		"杨敏 «13595733755» «420103 19890410 8129» «6222 0275 0331 6834 445»", "周娟/«149 8107 7012»/«330109 19690620 0997»",
		"«4111 1122 2233 3347» «139 0000 1234» «110101 19870412 9990»", "«202 555 0143» «4111 1122 2233 3347» «536-90-4399»",
	} {
		masktest.CheckExample(t, New(nil), example)
	}
}

func TestRowsOfATableAreNoValues(t *testing.T) {
	for _, text := range []string{"width height depth\n512 640 1840\n", "12 7 903\n512 640 1840", "12 408 7 90\n4111 1122 2233 3347"} {
		masktest.CheckExample(t, New(nil), text)
	}
}

func TestCleanTextAllocatesNothing(t *testing.T) {
	subject := detect.NewSubject(strings.Repeat("Order 1042 left at 10:22 on 1 March, in 3 boxes. 订单明天到。", 30), decision.StageInput)
	detector := New(nil)
	if n := testing.AllocsPerRun(100, func() { detector.Find(subject) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestStreamAgreesWithFind(t *testing.T) { masktest.CheckStreams(t, New(nil), examples()) }

func FuzzStream(f *testing.F) { masktest.FuzzStreams(f, New(nil), examples()) }
