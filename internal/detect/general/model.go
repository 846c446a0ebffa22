package general

import (
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/learned"
)

var resemblesAbuse = i18n.Define("RESEMBLES_ABUSE", "resembles abuse", "疑似辱骂")

// modelFile is made by training/general.sh.
//
//go:embed abuse.model
var modelFile []byte

var modelLabel = &detect.Label{Entry: "abuse model", Category: "abuse", Reason: resemblesAbuse.With()}

var abuseModel = sync.OnceValue(func() detect.Streamer {
	model, err := classify.Load(modelFile)
	if err != nil {
		panic(fmt.Sprintf("built-in abuse model: %v", err))
	}
	return asChat{learned.New(model, map[string]*detect.Label{"injection": modelLabel}, classify.Unsure)}
})

// asChat reads a tool result with the weights for chat, the only ones trained.
// Only replies are watched, and they use those already.
type asChat struct{ detect.Streamer }

func (a asChat) Find(s *detect.Subject) []detect.Hit {
	chat := *s
	chat.Stage = decision.StageInput
	return a.Streamer.Find(&chat)
}

// lexiconFirst lets the model only flag: where the model is sure and the
// lexicon found nothing, it adds an unsure hit. Such a hit changes no
// text, so a stream watches the lexicon alone and the last check finds the rest.
type lexiconFirst struct {
	detect.Streamer
	model detect.Detector
}

func (a lexiconFirst) Find(s *detect.Subject) []detect.Hit {
	return detect.Prefer(a.Streamer, detect.Func(a.modelFlags)).Find(s)
}

func (a lexiconFirst) modelFlags(s *detect.Subject) []detect.Hit {
	hits := slices.DeleteFunc(a.model.Find(s), func(h detect.Hit) bool { return h.Unsure })
	for i := range hits {
		hits[i].Unsure = true
	}
	return hits
}
