package audit

import (
	"encoding/hex"
	"reflect"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

// populate gives every field a value of its own.
func populate(v reflect.Value, next *int, depth int) {
	*next++
	switch v.Kind() {
	case reflect.String:
		v.SetString(string(rune(0x4e00 + *next)))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(*next * 7919 % 1000))
	case reflect.Float64:
		v.SetFloat(1 / float64(*next))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(v.Elem(), next, depth)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		populate(v.Index(0), next, depth)
		populate(v.Index(1), next, depth)
	case reflect.Map:
		if depth < 2 {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			populate(key, next, depth+1)
			populate(value, next, depth+1)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, value)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				populate(v.Field(i), next, depth)
			}
		}
	default:
		panic("teach populate about " + v.Type().String())
	}
}

var someEntry = store.Entry{Stream: "0123456789abcdefb", Position: 1_800_000_000_123_456_789}

func decodeBody(body []byte) decision.Record {
	entry := someEntry
	entry.Body = body
	return test.Must(decode(entry))
}

func stamped(record decision.Record) decision.Record {
	record.ID, record.Time = formatID(someEntry), someEntry.Position.Time()
	return record
}

// This also fails for a new field whose tag repeats another's.
func TestEveryFieldOfARecordIsStored(t *testing.T) {
	var record decision.Record
	populate(reflect.ValueOf(&record).Elem(), new(int), 0)
	test.Equal(t, decodeBody(test.Must(encode(&record))), stamped(record))
}

func TestLikeFindingsCostAFewBytesEach(t *testing.T) {
	one, many := withEmails(1), withEmails(100)
	body := test.Must(encode(&many))
	if each := (len(body) - len(test.Must(encode(&one)))) / 99; each > 8 {
		t.Errorf("a further finding takes %d bytes", each)
	}
	test.Equal(t, decodeBody(body), stamped(many))
}

func TestInvalidUTF8IsReplaced(t *testing.T) {
	record := withEmails(1)
	record.Errors, record.Findings[0].Reason = []string{"cut \xe4\xb8"}, "\xff"
	got := decodeBody(test.Must(encode(&record)))
	test.Equal(t, []string{got.Errors[0], got.Findings[0].Reason}, []string{"cut \uFFFD\uFFFD", "\uFFFD"})
}

// These bytes stand for users' data: never write them anew.
func TestStoredRecordAndIndexStayReadable(t *testing.T) {
	const record = "ad0163626f7402653130303031036e67726f75702d3230323630313031046b746f6f6c5f726573756c7405667365617263680665616c6c6f7707" +
		"6764656661756c740870303132333435363738396162636465660c78376e616d652c656d61696c0a75736572302c5b454d41494c5d0a75736572" +
		"312c5b454d41494c5d0a75736572322c5b454d41494c5de280a61265312e302e3013199c402081a501707069692d746f6f6c2d726573756c7473" +
		"03697069692f656d61696c04666d656469756d0564666c61670771616e20652d6d61696c206164647265737321818400111360"
	const segment = "959abfd8e9ceb8fd1808750a77b6883c51c78aac4955c5f3a6ae"
	test.Equal(t, decodeBody(test.Must(hex.DecodeString(record))), stamped(flagged))
	blocks := test.Must(decodeSegment(store.Entry{Position: 1, Body: test.Must(hex.DecodeString(segment))}))
	filter := Filter{
		RuleSets: []string{flagged.RuleSet}, Verdict: flagged.Verdict, Stage: flagged.Stage, User: HashUser(flagged.UserID),
		ConversationID: flagged.ConversationID, RuleID: flagged.Findings[0].RuleID, Action: decision.ActionFlag, Category: "pii/email",
	}
	test.Equal(t, []any{blocks[0].last, blocks[0].mayMatch(filter.terms())}, []any{someEntry.Position, true})
}
