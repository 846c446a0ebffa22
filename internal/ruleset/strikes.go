package ruleset

import (
	"strconv"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	noStrikeLimit = i18n.Define("NO_STRIKE_LIMIT",
		"strikes has no limit; say how many blocked inputs earn a ban, such as limit: 3", "strikes 缺少 limit，请写明被拦截几次后封禁，例如 limit: 3。")
	writePeriod = i18n.Define("WRITE_PERIOD", "write a time with its unit, such as 30m, 24h or 7d", "请写带单位的时间，例如 30m、24h 或 7d。")
)

// maxStrikeLimit bounds the strikes that the store keeps for one user and rule set.
const maxStrikeLimit = 1000

// Strikes bans a user who has Limit inputs blocked within a time.
type Strikes struct {
	// Given says that the rule set has a strikes section.
	Given bool
	// Limit is 0 for no strikes.
	Limit  int
	Within time.Duration
	// Ban is 0 for good.
	Ban time.Duration
}

func readStrikes(set *section) Strikes {
	node := set.Node("strikes")
	if yamlread.IsBlank(node) {
		return Strikes{}
	}
	s := set.open(node, "strikes", "{limit: 3, within: 1h, ban: 24h}")
	strikes := Strikes{Given: true, Limit: s.Integer("limit", 0, 0, maxStrikeLimit), Within: readPeriod(s, "within", time.Hour)}
	if s.Text("ban", "") != "forever" {
		strikes.Ban = readPeriod(s, "ban", 24*time.Hour)
	}
	s.Close()
	if yamlread.IsBlank(s.Node("limit")) {
		s.Problem(node.Line, noStrikeLimit.With())
	}
	return strikes
}

func readPeriod(s *section, key string, otherwise time.Duration) time.Duration {
	return yamlread.Value(s.Mapping, key, otherwise, writePeriod.With(), func(text string) (time.Duration, bool) {
		period, err := ParsePeriod(strings.ReplaceAll(text, " ", ""))
		return period, err == nil && period > 0
	})
}

// ParsePeriod is time.ParseDuration with whole days as well, such as 7d.
func ParsePeriod(text string) (time.Duration, error) {
	if count, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseUint(count, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}
