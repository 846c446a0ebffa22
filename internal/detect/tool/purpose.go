package tool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// Tools say what they do only through their names and those of their arguments.

var (
	readingVerbs = lex.SetOf("get list read search find fetch query grep view show delete remove count")
	// Typing into these is no message, whatever the verb.
	machines = lex.SetOf("terminal shell tmux stdin browser element http api")

	speakingVerbs = lex.SetOf("reply respond answer say speak tell notify tweet announce")
	sendingVerbs  = lex.SetOf("send ask message forward push broadcast")
	postingVerbs  = lex.SetOf("post publish create add write edit update submit leave")
	messageNouns  = lex.SetOf("message messages msg mail email sms dm comment notification response")
	audiences     = lex.SetOf("user customer human chat group channel thread text question slack telegram discord wechat photo video")
	textKeys      = lex.SetOf(`message messages msg text content body subject title caption description summary
		markdown html reply answer response question comment status payload`)

	editingWords = lex.SetOf("write edit editor multi patch diff apply replace str insert append overwrite based tool")
	savingVerbs  = lex.SetOf("write edit editor patch diff replace insert append overwrite create save update modify put push upload commit")
	fileNouns    = lex.SetOf("file files filename filepath path notebook")
	// These arguments find a place or explain the change, and are not saved.
	unsavedKeys = lex.SetOf(`old original search find pattern query path filename filepath
		message description explanation reason instruction instructions title summary`)
	scriptKeys = lex.SetOf("command commands cmd script code args argv chars input")
)

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// words splits a name such as sendMessage, leaving out an MCP server's prefix.
func words(name string) []string {
	const longest = 256
	name = name[max(0, len(name)-longest):]
	found := word.FindAllString(name[strings.LastIndex(name, "__")+1:], -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// SendsMessages reports whether a tool's job is to show text to people.
func SendsMessages(name string) bool {
	w := words(name)
	if readingVerbs.HasAny(w) || machines.HasAny(w) {
		return false
	}
	return speakingVerbs.HasAny(w) || postingVerbs.HasAny(w) && messageNouns.HasAny(w) ||
		sendingVerbs.HasAny(w) && (len(w) == 1 || messageNouns.HasAny(w) || audiences.HasAny(w))
}

// IsMessageText reports whether people will read an argument of such a tool.
// The others, such as an address or a token, are what the tool needs to do its job.
func IsMessageText(value *jsondoc.Value) bool {
	w := words(value.Key)
	return !value.IsKey && (len(w) == 0 || textKeys.HasAny(w[len(w)-1:]))
}

func editsFiles(call *detect.Call) bool {
	w := words(call.Name)
	if !savingVerbs.HasAny(w) || readingVerbs.HasAny(w) && !editingWords.HasAny(w) || messageNouns.HasAny(w) {
		return false
	}
	onlyEdits := !slices.ContainsFunc(w, func(one string) bool { return !editingWords.HasAny([]string{one}) })
	return onlyEdits || fileNouns.HasAny(w) ||
		slices.ContainsFunc(call.Arguments.Values, func(v jsondoc.Value) bool { return v.IsKey && fileNouns.HasAny(words(v.Key)) })
}
