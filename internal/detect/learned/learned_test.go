package learned

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

func TestBuiltinModelsLoadAndAreSmall(t *testing.T) {
	if size := len(general) + len(injection); len(Builtin().Columns()) == 0 || size > 8_000_000 {
		t.Errorf("the models are %d bytes, with the columns %v", size, Builtin().Columns())
	}
}

// BenchmarkBuiltin splits a folded text into words, and scores it in every column.
func BenchmarkBuiltin(b *testing.B) {
	for name, unit := range map[string]string{
		"english": "the ferry leaves at noon, and you can buy your tickets on board. if it rains, wait in the hall by the harbour office. ",
		"chinese": "渡轮中午出发,船上可以买票。如果下雨,请在港口办公室旁边的大厅等候,我们到时候见。",
	} {
		text, model := strings.Repeat(unit, 4096/len(unit)), Builtin()
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				t := fold.NewText(text)
				model.Passages(t, decision.StageInput, "injection", classify.Unsure)
				t.Release()
			}
		})
	}
}
