//go:build browser

package browser_test

import (
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestTryChecksTheSetJustEditedAndNamesItsMode(t *testing.T) {
	b := open(t, e2e.Start(t), "try")
	b.click("Rules")
	b.draftSupport()
	b.click("Keywords")
	b.fill("keywords", "lottery")
	b.choose("action", "pseudonymize")
	b.click("Add to draft")
	b.reviewAndPublish()

	b.click("Try")
	b.fill("text", "win the lottery")
	b.click("Check")
	b.sees(".checked-by", "Rule set: support · Mode: Enforce")
	b.sees(".pseudonyms", "lottery")
	b.counts("mark.pseudonymize", 1)
	b.photograph("pseudonyms")
	b.choose("set", "default")
	b.counts(".outcome", 0)
	b.click("Check")
	b.sees(".checked-by", "default")
	b.fill("text", "something else")
	b.counts(".outcome", 0)

	b.visit("rules?set=support")
	b.click("Off")
	b.click("Try")
	b.click("Check")
	b.sees(".checked-by", "support (your draft) · Mode: Off")
	b.click("Rules")
	b.reviewAndPublish()
	b.click("Try")
	b.click("Check")
	b.sees(".checked-by", "support · Mode: Off")
	b.sees(".result .notice", "Nothing is checked")
}

func TestTryWorksAndLiveViewSaysSoWhileRedisHangs(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	server := startWith(t, support, "--store="+redis.URL())
	live, b := open(t, server, "audit"), open(t, server, "rules?set=support")
	live.click("Follow live")
	live.sees("[role=status]", "Live")
	b.click("Off")
	b.counts(".draft-bar .row", 1)

	redis.Freeze()
	b.click("Try")
	b.fill("text", "刷单")
	b.click("Check")
	b.sees(".checked-by", "your draft")
	b.choose("set", "support")
	b.click("Check")
	b.sees(".outcome", "Blocked")
	live.sees("[role=status]", "The store does not answer")
	redis.Thaw()
	live.sees("[role=status]", "Live")
	live.sees("mark", "刷单")

	redis.Kill()
	b.visit("try?set=support")
	b.click("Check")
	b.sees(".outcome", "Blocked")
}
