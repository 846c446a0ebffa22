package secrets

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/mask/masktest"
)

var blank = regexp.MustCompile(`\{(\d+)([xUdBb]?)\}`)

// fill makes up an example's keys, so that no file holds one.
func fill(example string, random *rand.Rand) string {
	const upper, lower, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz", "0123456789"
	alphabets := map[string]string{
		"": upper + lower + digits, "x": digits + "abcdef", "U": upper + digits, "d": digits, "B": upper + "234567",
		"b": upper + lower + digits + "+/",
	}
	return blank.ReplaceAllStringFunc(strings.ReplaceAll(example, "{BEGIN}", "-----BEGIN"), func(s string) string {
		parts := blank.FindStringSubmatch(s)
		size, _ := strconv.Atoi(parts[1])
		alphabet, key := alphabets[parts[2]], make([]byte, size)
		for i := range key {
			key[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(key)
	})
}

func marked(key string) string {
	if strings.Contains(key, "«") {
		return key
	}
	return "«" + key + "»"
}

// examples returns every example under the entry that it should be reported as.
func examples() map[string][]string {
	all := map[string][]string{"": slices.Clone(passing)}
	for entry, list := range matching {
		all[entry] = slices.Clone(list)
	}
	for _, f := range loadFormats().all {
		for _, key := range f.Examples {
			all[f.Name] = append(all[f.Name], marked(key))
		}
		all[""] = append(all[""], f.Pass...)
	}
	return all
}

func filledExamples() (filled []string) {
	random, all := rand.New(rand.NewPCG(1, 1)), examples()
	for _, entry := range slices.Sorted(maps.Keys(all)) {
		for _, example := range all[entry] {
			filled = append(filled, fill(example, random))
		}
	}
	return filled
}

func TestExamples(t *testing.T) {
	for entry, list := range examples() {
		random := rand.New(rand.NewPCG(1, 1))
		for _, example := range list {
			for _, text := range []string{example, "Here it is:\n" + example + "\nThank you", "你看\n" + example} {
				masktest.CheckExample(t, New(), fill(text, random), func(l *detect.Label) bool {
					return (l.Entry == entry || strings.Count(example, "«") > 1) && l.Category == "secret" && l.Placeholder == "[SECRET]"
				})
			}
		}
	}
}

func TestKeyIsFoundOnceAndWholeWhereverItStands(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	places := []string{"It is KEY.", "用KEY，好吗", `{"api_key":"KEY"}`, "Bearer KEY", "?key=KEY&a=1", "（KEY）", "`KEY`", "user,token\nana,KEY"}
	for _, f := range loadFormats().all {
		if len(f.Examples) == 0 {
			t.Errorf("%s has no example", f.Name)
		}
		for _, place := range places {
			if !f.Webhook {
				text := fill(strings.Replace(place, "KEY", marked(f.Examples[0]), 1), random)
				masktest.CheckExample(t, New(), text, func(l *detect.Label) bool { return l.Entry == f.Name })
			}
		}
	}
}

// A random value can read like a name by chance, so this counts the misses.
func TestRandomValuesAreFound(t *testing.T) {
	for example, mostMissed := range map[string]int{
		"password = {10}7": 10, "self.password = {12}7": 15, "docker login -p {12}7": 2, "user,password\nana,{10}7": 2, "DB_PW={12}7": 0,
		`password_backup = "{12}7"`: 15, "token: {24}": 5, "api_key={32x}": 0, "ghp_{36}": 0, "AKIA{16B}": 3, "mdk_{26B}": 0,
	} {
		random, missed := rand.New(rand.NewPCG(3, 3)), 0
		for range 1000 {
			if masktest.Find(t, New(), fill(example, random)) == nil {
				missed++
			}
		}
		if missed > mostMissed {
			t.Errorf("%q: %d of 1000 missed", example, missed)
		}
	}
}

func TestDisguisesHideNoKey(t *testing.T) {
	for _, example := range []string{"«ｓｋ－{32}»", "«sk-{10}\u200b{22}»", "pass\u00adword=«{12}7»"} {
		masktest.CheckExample(t, New(), fill(example, rand.New(rand.NewPCG(3, 3))))
	}
}

func TestCleanTextAllocatesNothing(t *testing.T) {
	subject := detect.NewSubject(strings.Repeat("The key to a session is a basic token of value: pass it on, author.\n", 30),
		decision.StageInput)
	if n := testing.AllocsPerRun(100, func() { New().Find(subject) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestStreamAgreesWithFind(t *testing.T) { masktest.CheckStreams(t, New(), filledExamples()) }

func FuzzStream(f *testing.F) { masktest.FuzzStreams(f, New(), filledExamples()) }
