package server

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/ruleset"
)

func TestEveryReasonHasChinese(t *testing.T) {
	source, err := os.ReadFile("errors.go")
	if bare := regexp.MustCompile(`(?i)reason\w+ += ".*`).FindAll(source, -1); err != nil || bare != nil {
		t.Errorf("declare these with i18n.DefineReason: %q, %v", bare, err)
	}
}

func TestRefusedRuleSetCarriesItsFirstProblemsCode(t *testing.T) {
	_, problems := ruleset.Parse(ruleset.Source{Text: "rules: []\nmod: off"}, nil)
	var explanation moderatorv1.Explanation
	info := toStatus(problems).Details()[0].(*errdetails.ErrorInfo)
	err := json.Unmarshal([]byte(info.GetMetadata()["explanation"]), &explanation)
	if cause := explanation.GetParts()["message"]; err != nil || explanation.GetArgs()["line"] != "2" || cause.GetCode() != "UNKNOWN_KEY" ||
		cause.GetParts()["hint"].GetArgs()["option"] != `"mode"` {
		t.Errorf("got %v, %v", info, err)
	}
}
