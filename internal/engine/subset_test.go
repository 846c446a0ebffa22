package engine

import (
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
)

func TestSubsetsApplyOnlyTheirRules(t *testing.T) {
	e := compile(t, `
trusted_users: [boss]
rules:
  - {builtin: pii, types: [phone], scope: input, action: block, replacement: No phones.}
  - {builtin: pii, id: mail, types: [email], scope: output}
  - {keywords: [willow], action: redact}
  - {keywords: [oak], replacement: No oak.}
  - {require: '[.]$', replacement: No stop.}`)
	const mixed = "13812345678 ann@shop.cn willow oak"
	for _, c := range []struct {
		only       decision.Subset
		m          decision.Message
		user, want string
	}{
		{0, input("willow"), "", "No stop."},
		{decision.FragmentRules, input("willow"), "", "******"},
		{decision.FragmentRules, input("oak"), "", "No oak."},
		{decision.PrivateMasks, input(mixed), "", "[PHONE] ann@shop.cn willow oak"},
		{decision.PrivateMasks, input(mixed), "boss", "[PHONE] ann@shop.cn willow oak"},
		{decision.AllMasks, output(mixed), "", "[PHONE] [EMAIL] ****** oak"},
		{decision.AllMasks, output(mixed), "boss", mixed},
		{decision.AllMasks, toolCall("dial", `{"phone":13812345678}`), "", `{"phone":"[PHONE]"}`},
		{decision.AllMasks, toolCall("dial", `{"to":"13812345678`), "", `{"to":"[PHONE]`},
	} {
		c.m.Only, c.m.UserID = c.only, c.user
		if got := decide(t, e, c.m).Text; got != c.want {
			t.Errorf("%+v: got %q, want %q", c.m, got, c.want)
		}
	}
}
