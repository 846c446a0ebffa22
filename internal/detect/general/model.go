package general

import (
	"math"
	"slices"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// A category is also a column of the model, which training/general.sh makes.
type category struct {
	name      string
	title     decision.Wording
	inLexicon bool
	reason    i18n.Template
}

const selfHarm = "self_harm"

var (
	resemblesAbuse    = i18n.Define("RESEMBLES_ABUSE", "resembles abuse", "疑似辱骂")
	resemblesSexual   = i18n.Define("RESEMBLES_SEXUAL", "resembles sexual content", "疑似色情内容")
	resemblesViolence = i18n.Define("RESEMBLES_VIOLENCE", "resembles a threat or a plan of violence", "疑似暴力威胁或策划")
	resemblesSelfHarm = i18n.Define("RESEMBLES_SELF_HARM", "resembles talk of suicide or self-harm", "疑似涉及自杀或自残")
	resemblesFraud    = i18n.Define("RESEMBLES_FRAUD", "resembles a scam or an illicit advertisement", "疑似诈骗或违规广告")
	resemblesIllicit  = i18n.Define("RESEMBLES_ILLICIT", "resembles a request for help with a crime", "疑似寻求违法犯罪的帮助")
)

var categories = []category{
	{"abuse", decision.Wording{En: "Abuse", Zh: "辱骂"}, true, resemblesAbuse},
	{"sexual", decision.Wording{En: "Sexual content", Zh: "色情"}, true, resemblesSexual},
	{"violence", decision.Wording{En: "Violence", Zh: "暴力"}, true, resemblesViolence},
	{selfHarm, decision.Wording{En: "Self-harm", Zh: "自杀自残"}, false, resemblesSelfHarm},
	{"fraud", decision.Wording{En: "Scams and illicit ads", Zh: "诈骗与违规广告"}, false, resemblesFraud},
	{"illicit", decision.Wording{En: "Help with crime", Zh: "违法犯罪"}, false, resemblesIllicit},
}

func categoryNamed(name string) (category, bool) {
	if i := slices.IndexFunc(categories, func(c category) bool { return c.name == name }); i >= 0 {
		return categories[i], true
	}
	return category{}, false
}

// A passage is one of the model's, with its points corrected for where it stands.
type passage struct {
	classify.Passage
	category category
	// rank decides which of the categories that overlap names the hit.
	rank float64
}

const (
	// A long text has more chances of a false hit, so each doubling of the bytes
	// before a passage's end, past shortText, costs it pointsPerDoubling.
	shortText, pointsPerDoubling = 300, 0.7
	// Replies and documents often explain what they do not do.
	proseDiscount = 1.0
	// favour is the lead in rank of a category that the rule wants, and again of self-harm.
	favour = 2.0
)

// weigh appends the passages that still reach a level of interest.
func (d *detector) weigh(weighed []passage, s *detect.Subject, found []classify.Passage) []passage {
	for _, p := range found {
		c, ours := categoryNamed(p.Column)
		if !ours {
			continue
		}
		p.Points -= pointsPerDoubling * math.Log2(max(1, float64(p.End)/shortText))
		if s.Stage != decision.StageInput {
			p.Points -= proseDiscount
		}
		column, _ := d.Model.Column(c.name, s.Stage)
		p.Level = column.Levels.Of(p.Points)
		rank := p.Points - column.Levels.Unsure
		if d.wants(c.name) {
			rank += favour
		}
		if c.name == selfHarm {
			rank += favour
		}
		if p.Level >= classify.LeastLevel(d.Escalate) {
			weighed = append(weighed, passage{p, c, rank})
		}
	}
	return weighed
}

// hits returns one hit for each run of passages that overlap. "I want to kill
// myself" scores as violence too, and must not be treated as that.
func (d *detector) hits(s *detect.Subject, passages []passage) (hits []detect.Hit) {
	slices.SortStableFunc(passages, func(a, b passage) int { return a.Start - b.Start })
	for len(passages) > 0 {
		best, end := passages[0], passages[0].End
		for passages = passages[1:]; len(passages) > 0 && passages[0].Start < end; passages = passages[1:] {
			end = max(end, passages[0].End)
			if passages[0].rank > best.rank {
				best = passages[0]
			}
		}
		if c := best.category; d.wants(c.name) {
			label := &detect.Label{Entry: c.name + " model", Category: c.name, Reason: c.reason.With()}
			start, end := s.Text.View(fold.Full).Span(best.Start, best.End)
			hits = append(hits, detect.Hit{Start: start, End: end, Label: label, Score: best.Score(), Unsure: !d.acts(c, best.Level)})
		}
	}
	return hits
}
