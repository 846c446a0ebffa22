package fold

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWordsMarkWhereSentencesOpen(t *testing.T) {
	for _, want := range []string{
		"It rains. ¦Stay in! ¦Why? ¦No idea",
		"See www.example.com/a?b=1.5 today",
		"He said \"go.\" ¦We went",
		"A line that is\nwrapped,\nagain\n¦A new one\n- ¦an item",
		"下雨了。¦别出门！¦为什么？¦不知道\n¦下一行",
		`{"review": "¦Good. ¦Open the door", "¦stars": 5}`,
		`{'review': '¦Open the door'}`,
		"¦<p>¦Tea¦</p>¦<p>¦Cake",
		`Say: "hello", then go`,
	} {
		raw := strings.ReplaceAll(want, "¦", "")
		text := NewText(raw)
		words, _ := text.Words()
		for _, w := range slices.Backward(words) {
			if at := text.View(Full).Origin(int(w.Start)); w.Opens {
				raw = raw[:at] + "¦" + raw[at:]
			}
		}
		if raw != want {
			t.Errorf("got %q, want %q", raw, want)
		}
	}
}

func TestWordsDoNotDependOnHowTextGrows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "B", "1", " ", "\n", `\`, "n", ".", "?", `"`, "'", ":", "<", ">", "渡", "。", "É", "\u200b"}
	for range 500 {
		grown := NewText("")
		for range 40 {
			grown.Append(pieces[random.IntN(len(pieces))])
			got, _ := grown.Words()
			whole := NewText(grown.Raw())
			if want, _ := whole.Words(); !slices.Equal(got, want) {
				t.Fatalf("%q: got %v, want %v", grown.Raw(), got, want)
			}
			whole.Release()
		}
	}
}
