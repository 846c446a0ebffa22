// Package i18n gives a code and arguments to what moderatord says to people:
// problems, notes, reasons and errors. The console translates by the code.
//
// Logs, the command line and the API's plain fields are always in English.
package i18n

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// Text is one thing said. Its JSON form is stored in audit records, and is that
// of the API's Explanation. Its maps are shared, and must not be changed.
type Text struct {
	// Code is empty for words that are not ours, such as a judge's.
	Code    string `json:"code,omitempty"`
	English string `json:"text"`
	// Args holds each argument as it stands in the English.
	Args map[string]string `json:"args,omitempty"`
	// Parts holds those arguments that have a code of their own.
	Parts map[string]Text `json:"parts,omitempty"`
}

// Error lets a function return a Text as its error.
func (t Text) Error() string { return t.English }

// Is lets a Text be a sentinel for errors.Is, which then goes by its code.
func (t Text) Is(target error) bool {
	other, ok := target.(Text)
	return ok && t.Code != "" && t.Code == other.Code
}

// Metadata returns the text as an API error's metadata holds it, or nil if it has no code.
func (t Text) Metadata() map[string]string {
	if t.Code == "" {
		return nil
	}
	encoded, _ := json.Marshal(t) // strings always encode
	return map[string]string{"explanation": string(encoded)}
}

// Plain returns words that cannot be translated.
func Plain(words string) Text { return Text{English: words} }

// Of returns an error's message, with its code if it has one.
func Of(err error) Text {
	if text, ok := errors.AsType[Text](err); ok && text.English == err.Error() {
		return text
	}
	return Plain(err.Error())
}

// Strings returns the English of each text.
func Strings(texts []Text) []string {
	var english []string
	for _, text := range texts {
		english = append(english, text.English)
	}
	return english
}

// Template is one message in both languages.
type Template struct{ code, english string }

// placeholder matches {name}, and {name:.60q} with a verb of package fmt.
var placeholder = regexp.MustCompile(`\{([a-z_]+)(?::([+.\d]*[a-zA-Z]))?\}`)

// chinese is written only while packages are initialized.
var chinese = map[string]string{}

// Define declares a message, and belongs in a package-level var:
//
//	var tooLong = i18n.Define("ENTRY_TOO_LONG", "{entry:.20q} is {size} bytes", "{entry} 长 {size} 字节")
//
// The Chinese may use any of the English's placeholders, without their verbs.
// Records keep codes and arguments, so a released code keeps both.
func Define(code, english, inChinese string) Template {
	chinese[code] = inChinese
	return Template{code, english}
}

// DefineReason declares an API error's reason, whose English varies, and returns
// it. The Chinese may use {message} and the keys of the error's metadata.
func DefineReason(reason, inChinese string) string {
	chinese[reason] = inChinese
	return reason
}

// Chinese returns the Chinese of every message in the program, by code.
func Chinese() map[string]string { return maps.Clone(chinese) }

// With fills the placeholders, in the order in which the English first names them.
// An argument may itself be a Text, or an error that is one.
func (t Template) With(args ...any) Text {
	text := Text{Code: t.code, English: t.english}
	if len(args) == 0 {
		return text
	}
	text.Args = make(map[string]string, len(args))
	text.English = placeholder.ReplaceAllStringFunc(t.english, func(found string) string {
		groups := placeholder.FindStringSubmatch(found)
		name, verb := groups[1], cmp.Or(groups[2], "v")
		if _, filled := text.Args[name]; !filled && len(text.Args) < len(args) {
			text.fill(name, verb, args[len(text.Args)])
		}
		return text.Args[name]
	})
	return text
}

func (t *Text) fill(name, verb string, arg any) {
	t.Args[name] = fmt.Sprintf("%"+verb, arg)
	if err, ok := arg.(error); ok && Of(err).Code != "" {
		if t.Parts == nil {
			t.Parts = map[string]Text{}
		}
		t.Parts[name] = Of(err)
	}
}

var list = Define("LIST", "{first}; {rest}", "{first}；{rest}")

// Join puts semicolons between a few texts.
func Join(texts ...Text) (joined Text) {
	for i, text := range slices.Backward(texts) {
		if i < len(texts)-1 {
			text = list.With(text, joined)
		}
		joined = text
	}
	return joined
}
