package server

import (
	"cmp"
	"encoding/base64"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

const (
	// DefaultMaxTextBytes bounds one text, and the total of a stream.
	DefaultMaxTextBytes = 1 << 20
	// MaxRequestBytes leaves room for word lists, history and inline images.
	MaxRequestBytes = 16 << 20

	defaultPageSize = 100
	maxPageSize     = 1000
	// maxPageBytes is the largest message that gRPC clients accept by default.
	maxPageBytes = 4 << 20
)

func tooLarge(reason, what string, size, limit int, remedy string) *refusal {
	r := refuse(codes.InvalidArgument, reason, "%s is %d bytes, the limit is %d; %s", what, size, limit, remedy)
	return r.over(size, limit)
}

// requestTooLarge has the code that gRPC itself uses for this limit.
func requestTooLarge(what string, size, limit int) error {
	r := tooLarge(reasonRequestTooLarge, what, size, limit, "send less history or fewer inline images")
	r.code = codes.ResourceExhausted
	return r
}

func checkTextSize(what string, size, limit int) error {
	if size > limit {
		return tooLarge(reasonTextTooLarge, what, size, limit, "split it or raise --max-text-bytes")
	}
	return nil
}

func checkID(field, id string) error {
	if len(id) > decision.MaxIDBytes {
		return tooLarge(reasonIDTooLong, field, len(id), decision.MaxIDBytes, "send a shorter one, or a hash of it")
	}
	return nil
}

func checkPseudonyms(pseudonyms decision.Pseudonyms) error {
	const remedy = "send them as the last decision gave them"
	if len(pseudonyms) > decision.MaxPseudonyms {
		return invalidArgument("pseudonyms has %d entries, the limit is %d; %s", len(pseudonyms), decision.MaxPseudonyms, remedy)
	}
	for placeholder, value := range pseudonyms {
		if size := max(len(placeholder), len(value)); size > decision.MaxPseudonymBytes {
			return invalidArgument("an entry of pseudonyms is %d bytes, the limit is %d; %s", size, decision.MaxPseudonymBytes, remedy)
		}
	}
	return nil
}

func checkLimits(m *decision.Message, ruleSet string, maxTextBytes int) error {
	textField := "text"
	if m.Stage == decision.StageToolCall {
		textField = "arguments"
	}
	return cmp.Or(
		checkTextSize(textField, len(m.Text), maxTextBytes),
		checkTextSize("system_prompt", len(m.SystemPrompt), max(maxTextBytes, decision.SystemPromptBytes)),
		checkID("rule_set", ruleSet),
		checkID("user_id", m.UserID),
		checkID("conversation_id", m.ConversationID),
		checkID("name", m.ToolName),
		checkPseudonyms(m.Pseudonyms),
	)
}

// nestedTooDeep measures arguments that the engine has refused.
func nestedTooDeep(arguments string) error {
	_, deepest := measureJSON([]byte(arguments))
	r := refuse(codes.InvalidArgument, reasonNestingTooDeep, "arguments is nested %d levels deep, the limit is %d; flatten it",
		deepest, jsondoc.MaxDepth)
	return r.over(deepest, jsondoc.MaxDepth)
}

func pageSize(requested int32) (int, error) {
	if requested < 0 {
		return 0, invalidArgument("page_size is %d; give 1 to %d, or 0 for the default", requested, maxPageSize)
	}
	return min(cmp.Or(int(requested), defaultPageSize), maxPageSize), nil
}

var errPageToken = refuse(codes.InvalidArgument, reasonInvalidPageToken, "page_token is not a next_page_token of this list")

func pageToken(list, place string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(list + "\n" + place))
}

func readPageToken(list, token string) (place string, err error) {
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	place, ours := strings.CutPrefix(string(decoded), list+"\n")
	if err != nil || !ours && token != "" {
		return "", errPageToken
	}
	return place, nil
}
