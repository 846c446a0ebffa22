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
	machines = lex.SetOf("terminal shell tmux stdin browser element http")

	speakingVerbs = lex.SetOf("reply respond answer say speak tell notify tweet announce")
	sendingVerbs  = lex.SetOf("send ask message email forward push broadcast")
	postingVerbs  = lex.SetOf("post publish create add write edit update submit leave")
	messageNouns  = lex.SetOf("message messages msg mail email sms dm comment notification response")
	audiences     = lex.SetOf(`user customer human chat group channel thread text question photo video voice alert
		slack telegram discord whatsapp teams wechat wecom weixin dingtalk feishu lark qq`)
	textKeys = lex.SetOf(`message messages msg text texts content contents body subject title caption description summary
		markdown html reply answer response question comment status payload input`)
	// textForms may follow a text's name, as in body_plain.
	textForms = lex.SetOf("plain raw md str string chain parts list en zh")

	editingWords = lex.SetOf("write edit editor multi patch diff apply replace str insert append overwrite based tool")
	savingVerbs  = lex.SetOf("write edit editor patch diff replace insert append overwrite create save update modify put push upload commit")
	fileNouns    = lex.SetOf("file files filesystem filename filepath path notebook config")
	// A tool for these may name a file, but does not write it.
	reportNouns = lex.SetOf("issue ticket bug review")
	// A tool with several jobs is told which to do by one of these arguments.
	actionKeys = lex.SetOf("action operation op mode command")
	// These arguments find a place or explain the change, and are not saved.
	unsavedKeys = lex.SetOf(`old original search find pattern query path filename filepath
		message description explanation reason instruction instructions title summary`)
	scriptKeys = lex.SetOf("command commands cmd script code args argv chars input")
)

var (
	word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// acronymEnd matches where a word follows an acronym, as in SMSMessage but not in DMs.
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z](?:[a-rt-z]|s[a-z]))`)
)

// spaced puts Chinese names into English, and parts the words that are often run together.
var spaced = strings.NewReplacer("发送", " send ", "回复", " reply ", "消息", " message ", "邮件", " mail ", "内容", " content ",
	"写入", " write ", "保存", " save ", "编辑", " edit ", "文件", " file ", "路径", " path ", "查询", " search ", "搜索", " search ",
	"获取", " get ", "sendm", "send m", "sendemail", "send email", "writefile", "write file", "editfile", "edit file")

// words splits a name such as sendMessage, leaving out an MCP server's prefix.
func words(name string) []string {
	const longest = 256
	name = name[max(0, len(name)-longest):]
	name = spaced.Replace(name[strings.LastIndex(name, "__")+1:])
	found := word.FindAllString(acronymEnd.ReplaceAllString(name, "$1 $2"), -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// SendsMessages reports whether a tool's job is to show text to people.
func SendsMessages(name string) bool {
	w := words(name)
	// What follows "to" is who gets the message, as in reply_to_query.
	verbs := w
	if to := slices.Index(w, "to"); to >= 0 {
		verbs = w[:to]
	}
	if readingVerbs.HasAny(verbs) || machines.HasAny(w) {
		return false
	}
	return speakingVerbs.HasAny(w) || postingVerbs.HasAny(w) && messageNouns.HasAny(w) ||
		slices.Contains(w, "post") && audiences.HasAny(w) ||
		sendingVerbs.HasAny(w) && (len(w) == 1 || messageNouns.HasAny(w) || audiences.HasAny(w))
}

// IsMessageText reports whether people will read an argument of such a tool.
// The others, such as an address or a token, are what the tool needs to do its job.
func IsMessageText(value *jsondoc.Value) bool {
	w := words(value.Key)
	if len(w) > 1 && textForms[w[len(w)-1]] {
		w = w[:len(w)-1]
	}
	return !value.IsKey && (len(w) == 0 || textKeys.HasAny(w[len(w)-1:]))
}

func editsFiles(call *detect.Call) bool {
	w := words(call.Name)
	for _, v := range call.Arguments.Values {
		if !v.IsKey && actionKeys[v.Key] && savingVerbs[v.Text] && fileNouns.HasAny(w) {
			return true
		}
	}
	if !savingVerbs.HasAny(w) || readingVerbs.HasAny(w) && !editingWords.HasAny(w) || messageNouns.HasAny(w) || reportNouns.HasAny(w) {
		return false
	}
	onlyEdits := !slices.ContainsFunc(w, func(one string) bool { return !editingWords[one] })
	return onlyEdits || fileNouns.HasAny(w) ||
		slices.ContainsFunc(call.Arguments.Values, func(v jsondoc.Value) bool { return v.IsKey && fileNouns.HasAny(words(v.Key)) })
}

// isSaved reports whether a tool that edits files writes an argument into one.
func isSaved(value *jsondoc.Value) bool {
	// Inside a file's content, and in a map from file names, a key is data and names no argument.
	for c := value.Parent; c != nil; c = c.Parent {
		if c.Key == "content" || c.Key == "contents" {
			return true
		}
	}
	return strings.ContainsAny(value.Key, "./") || !unsavedKeys.HasAny(words(value.Key))
}
