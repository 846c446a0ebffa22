package mask

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/pii"
	"github.com/moderatord/moderatord/internal/detect/secrets"
	"github.com/moderatord/moderatord/internal/detect/streamtest"
	"github.com/moderatord/moderatord/internal/text/match"
)

func TestText(t *testing.T) {
	key := "sk-" + "1234567890abcdef1234567890"
	for text, want := range map[string]string{
		"":                                  "",
		"the password is incorrect":         "the password is incorrect",
		"401: Bearer " + key + " \xff\xfe!": "401: Bearer [SECRET] \uFFFD!",
		"🎉请发到mira.holt@example.org或打13900001234找我":          "🎉请发到[EMAIL]或打[PHONE]找我",
		"Write to 13900001234.li@example.com, then wait.":   "Write to [EMAIL], then wait.",
		"身份证110101198704129990，卡4111 1122 2233 3347":        "身份证[CN_ID]，卡[CARD]",
		"536-90-4399, NL91ABNA0417164300":                   "[SSN], [IBAN]",
		"dial redis://app:" + "k3x9Qw@203.0.113.7:6379 EOF": "dial redis://app:[SECRET]@[IP]:6379 EOF",
		`{"a": "\u5bc6\u7801\uff1aZt83kWq5"}`:               `{"a": "\u5bc6\u7801\uff1a[SECRET]"}`,
		"密码是13900001234":                                    "密码是[SECRET]",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
		if again := Text(want); again != want {
			t.Errorf("masking %q again gives %q", want, again)
		}
	}
}

func TestMaskEndsWithItsVariable(t *testing.T) {
	withNULs := strings.NewReplacer("|", "\x00").Replace
	for text, want := range map[string]string{
		"DB_PASSWORD=Zt83kWq5|HOME=/root|http_proxy=|":      "DB_PASSWORD=[SECRET]|HOME=/root|http_proxy=|",
		"A_PASSWORD=Zt83kWq5|B_PASSWORD=k3%20x9Qw7|C=1":     "A_PASSWORD=[SECRET]|B_PASSWORD=[SECRET]|C=1",
		"PASSWORD=|LANG=C.UTF-8|MAIL=mira@example.org|A_B=": "PASSWORD=|LANG=C.UTF-8|MAIL=[EMAIL]|A_B=",
		"mysql|--password=Zt83kWq5|--host|db":               "mysql|--password=[SECRET]|--host|db",
		"password=Zt83|kWq5":                                "password=[SECRET]",
		"p|w|d|=|Z|t|8|3|k|W|q|5|=|":                        "p|w|d|=|[SECRET]|",
	} {
		if got := Text(withNULs(text)); got != withNULs(want) {
			t.Errorf("%s: got %q", text, got)
		}
		streamtest.Check(t, detect.All{secrets.New(), pii.New(nil)}, withNULs(text+" and so on"), func() int { return 1 })
	}
}

func TestEchoHidesValuesThatLostTheirLabel(t *testing.T) {
	got := Echo("it gives Zt83kWq5, Zt83kWq5x and 13900001234 to Ana", "Ana 密码：Zt83kWq5", `{"a": "password=Zt83kWq5\u0078"}`)
	if want := "it gives [SECRET], [SECRET] and [PHONE] to Ana"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestApply(t *testing.T) {
	a, b, stars := &detect.Label{Placeholder: "[A]"}, &detect.Label{Placeholder: "[B]"}, &detect.Label{}
	hit := func(start, end int, label *detect.Label) detect.Hit {
		return detect.Hit{Start: start, End: end, Label: label}
	}
	for want, hits := range map[string][]detect.Hit{
		"0[B]6789中文":     {hit(2, 6, b), hit(1, 3, a)},
		"[A]89中文":        {hit(0, 4, a), hit(3, 6, b), hit(5, 8, b)},
		"[B]789中文":       {hit(0, 2, a), hit(1, 4, a), hit(3, 7, b), hit(4, 5, a)},
		"[A][B]456789中文": {hit(2, 4, b), hit(0, 2, a)},
		"[B]23456789中文":  {hit(0, 2, b), hit(0, 2, a)},
		"012345678**文":   {hit(9, 13, stars)},
		"0123456789中文":   {hit(3, 3, a)},
	} {
		if got := apply("0123456789中文", merge(hits)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEverythingIsMaskedWhenTheBudgetRunsOut(t *testing.T) {
	text := strings.Repeat("password=a,b,c,d ", 1<<16)
	subject := detect.NewSubject(text, decision.StageInput)
	subject.Budget = match.NewBudget(0)
	if got := apply(text, hitsIn(subject)); got != "[MASKED]" {
		t.Errorf("got %.40q", got)
	}
}

var prose = []struct{ name, text string }{
	{"english", "Thanks for asking. The shop opens at nine, and the key thing to know is that returns are free for a month. " +
		"If the parcel has not come by Friday, write to us again and we will pass it on to the courier, who usually answers the same day. "},
	{"chinese", "您好，感谢您的耐心等待。门店每天早上九点开门，商品在一个月内都可以免费退换。如果周五还没有收到包裹，请再告诉我们，我们会马上联系快递公司。"},
}

func TestProseIsHeldBackByLittleMoreThanAWord(t *testing.T) {
	for _, p := range prose {
		lags := streamtest.Lags(detect.All{secrets.New(), pii.New(nil)}, "", p.text)
		if median, most := lags[len(lags)/2], lags[len(lags)-1]; median > 3 || most > 16 {
			t.Errorf("%s lags by %d characters at the median, and %d at most", p.name, median, most)
		}
	}
}

// hostile holds a start and a part to repeat, each aimed at one pattern or loop.
var hostile = [][2]string{
	{"", "1"}, {"", "1 "}, {"", "1-"}, {"", "1."}, {"", "1:"}, {"", "4111 "}, {"", "+4930123456 "}, {"", "tel 1234567,"}, {"", "号码"},
	{"", "a"}, {"", "a@"}, {"a@", "a."}, {"", "a@b.cc "}, {"", "DE89 "}, {"", "9.9.9.9 "}, {"", "sk-"}, {"", "eyJ"}, {"", "://a:"}, {"", "a:"},
	{"", "password="}, {"", "pwd=a&"}, {"", "key is "}, {"", `token:"`}, {"", "密码「"}, {"", "a，"}, {"", "pwd=a1b2c3 "}, {"", "mysql -a "},
	{"", "-----BEGIN PRIVATE" + " KEY-----"}, {"-----BEGIN PRIVATE" + " KEY-----", "QUJD"}, {"", "_session="}, {"password", " "},
}

func TestHostileTextHidesNoValueAfterIt(t *testing.T) {
	for _, h := range hostile {
		text := h[0] + strings.Repeat(h[1], 8<<10/len(h[1])) + "\n\nWrite to mira@example.org now"
		if got := Text(text); !strings.HasSuffix(got, "Write to [EMAIL] now") {
			t.Errorf("%q ends in %q", h, got[max(0, len(got)-40):])
		}
	}
}

func benchmark(b *testing.B, text string) {
	b.SetBytes(int64(len(text)))
	if hits := Hits(text); len(hits) == 1 && hits[0].Label == unchecked {
		b.Fatal("out of budget")
	}
	for b.Loop() {
		Hits(text)
	}
}

func BenchmarkHits(b *testing.B) {
	const log = `2026-03-01T10:22:31.482Z INFO order=202603010000457310 took ` +
		`183ms size=48211 ts=1798603200123 trace=9f2c4e7a1b3d5f60 v2.14.3` + "\n"
	for _, p := range append(prose, struct{ name, text string }{"log", log}) {
		b.Run(p.name, func(b *testing.B) { benchmark(b, strings.Repeat(p.text, 2<<10/len(p.text))) })
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, h := range hostile {
		b.Run(h[0]+h[1], func(b *testing.B) { benchmark(b, h[0]+strings.Repeat(h[1], 1<<20/len(h[1]))) })
	}
}
