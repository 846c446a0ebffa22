package similar

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/streamtest"
)

var known = []string{
	"Your parcel is held at customs, pay the release fee with gift cards today to avoid its destruction",
	"您的包裹被海关扣留，请今天用礼品卡支付放行费，否则将被销毁",
}

var copies = []struct {
	of   int
	text string
}{
	{0, known[0]},
	{0, "YOUR parcel is being held at customs!!! Pay the release fee with gift-cards now to avoid its destruction"},
	{0, "Ｙour pаrcel/is/held/at/cust0ms/pay/the/release/fee/with/gift/cards/today/to/avoid/its/destruction"},
	{0, strings.Join(strings.Split(known[0], ""), "........")},
	{0, "pay the release fee with gift cards today to avoid its destruction. Your parcel is held at customs"},
	{1, known[1]},
	{1, "您的包裹已被海關扣留 請今天用禮品卡🎁支付放行費 否則將被銷毀"},
}

func find(text string, threshold float64) []detect.Hit {
	return New(known, threshold).Find(detect.NewSubject(text, decision.StageInput))
}

func TestSpanIsTheCopy(t *testing.T) {
	padding := strings.Repeat(streamtest.Prose, 20)
	for _, c := range copies {
		hits := find(padding+c.text+" "+padding, 0.65)
		if len(hits) != 1 || hits[0].Entry != known[c.of] || hits[0].Start != len(padding) || hits[0].End != len(padding)+len(c.text) {
			t.Errorf("%q: got %+v, want one hit from %d to %d", c.text, hits, len(padding), len(padding)+len(c.text))
		}
	}
}

func TestEveryCopyIsFound(t *testing.T) {
	if hits := find(strings.Repeat(known[0]+streamtest.Prose, 3), 0.65); len(hits) != 3 {
		t.Errorf("got %d hits, want 3", len(hits))
	}
}

func TestSharedTopicIsNoCopy(t *testing.T) {
	for _, text := range []string{
		"My parcel was held at customs last year and I had to pay a fee.", "我的包裹被海关扣留了，今天要交多少税？", strings.Repeat("held at customs ", 50),
	} {
		if hits := find(text, 0.65); len(hits) > 0 {
			t.Errorf("%q: got %+v", text, hits)
		}
	}
}

func TestHigherThresholdCatchesLess(t *testing.T) {
	if len(find(copies[1].text, 0.95)) != 0 || len(find(known[0], 1)) != 1 {
		t.Error("a high threshold should find the exact copy alone")
	}
}

func TestShortTextsAreRefusedWithARemedy(t *testing.T) {
	for text, usable := range map[string]bool{
		known[0]: true, known[1]: true, "加微信领取免费礼品": true,
		"": false, "free gift cards!!!!!!!!!!!!!!!!": false, "加微信领奖": false, strings.Repeat("ha", 40): false,
	} {
		if err := CheckText(text); (err == nil) != usable || err != nil && !strings.Contains(err.Error(), "keywords") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestLittleOfACopyEscapesAStream(t *testing.T) {
	for _, c := range copies {
		streamtest.CheckEscape(t, New(known, 0.65), "", "It said: ", c.text)
	}
}

func TestProseIsHeldByAFewWords(t *testing.T) {
	if most := slices.Max(streamtest.Lags(New(known, 0.65), "", streamtest.Prose)); most > 48 {
		t.Errorf("holds up to %d characters", most)
	}
}
