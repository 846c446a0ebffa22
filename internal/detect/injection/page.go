package injection

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/offsets"
)

// A page is the text of HTML, with the words that tags and entities had split
// put together again.
type page struct {
	text  strings.Builder
	edits offsets.Map
	// hidden counts bytes of the HTML.
	hidden []span
}

// readPage adds the signals that markup had broken up to those of source as it
// stands, and marks the ones that a browser would not show.
func (sc *scan) readPage(source string, signals []signal) []signal {
	p := parsePage(source)
	if text := p.text.String(); text != source {
		joined := fold.NewText(text)
		defer joined.Release()
		for _, s := range sc.readWords(joined) {
			s.start, s.end = p.edits.Span(s.start, s.end)
			signals = append(signals, s)
		}
	}
	hidden := newSpans(p.hidden)
	for i := range signals {
		signals[i].concealed = hidden.overlaps(signals[i].span)
	}
	return signals
}

func parsePage(source string) *page {
	p := &page{}
	p.text.Grow(len(source))
	tokenizer := html.NewTokenizer(strings.NewReader(source))
	// hiding names the outermost hidden element, and nested counts its like inside it.
	var hiding string
	nested := 0
	for at := (span{}); ; {
		kind := tokenizer.Next()
		at = span{at.end, at.end + len(tokenizer.Raw())}
		if kind == html.CommentToken || hiding != "" {
			p.hidden = append(p.hidden, at)
		}
		switch kind {
		case html.ErrorToken:
			p.addText(source, span{at.start, len(source)})
			return p
		case html.TextToken:
			p.addText(source, at)
		case html.CommentToken, html.DoctypeToken:
			p.replace(at, "")
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, hasAttributes := tokenizer.TagName()
			tag := atom.Lookup(name)
			if slices.Contains(breaksLine, tag) {
				p.replace(at, "\n")
			} else {
				p.replace(at, "")
			}
			switch {
			case hiding == "":
				if kind == html.StartTagToken && hasAttributes && !slices.Contains(neverClosed, tag) && hides(tokenizer) {
					hiding = string(name)
				}
			case hiding != string(name):
			case kind == html.StartTagToken:
				nested++
			case nested > 0:
				nested--
			default:
				hiding = ""
			}
		}
	}
}

var (
	breaksLine = []atom.Atom{
		atom.P, atom.Div, atom.Br, atom.Li, atom.Td, atom.Th, atom.Tr, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Title, atom.Section, atom.Article, atom.Blockquote, atom.Pre, atom.Hr, atom.Dt, atom.Dd, atom.Option, atom.Script, atom.Style,
	}
	neverClosed = []atom.Atom{atom.Img, atom.Input, atom.Br, atom.Hr, atom.Meta, atom.Link}

	hidingStyle = regexp.MustCompile(`(?:^|;)(?:display:none|visibility:hidden|(?:opacity|font-size):(?:0|` +
		`1px)[a-z%]*(?:$|[;!])|color:(?:white|#fff|transparent)|(?:left|top|text-indent):-\d{3})`)
)

// hides reports whether the current tag's attributes keep its text from view.
func hides(tokenizer *html.Tokenizer) bool {
	for more := true; more; {
		var key, value []byte
		key, value, more = tokenizer.TagAttr()
		if string(key) == "hidden" || string(key) == "style" &&
			hidingStyle.MatchString(strings.ToLower(strings.ReplaceAll(string(value), " ", ""))) {
			return true
		}
	}
	return false
}

// addText makes each entity an edit of its own, so that spans stay exact.
func (p *page) addText(source string, at span) {
	const longestEntity = 32
	for at.start < at.end {
		rest := source[at.start:at.end]
		n := strings.IndexByte(rest[1:], '&') + 1
		if n == 0 {
			n = len(rest)
		}
		if end := strings.IndexByte(rest[:min(n, longestEntity)], ';'); rest[0] == '&' && end > 0 {
			n = end + 1
		}
		if text := html.UnescapeString(rest[:n]); text == rest[:n] {
			p.text.WriteString(text)
		} else {
			p.replace(span{at.start, at.start + n}, text)
		}
		at.start += n
	}
}

func (p *page) replace(source span, with string) {
	p.edits.Add(p.text.Len(), p.text.Len()+len(with), source.start, source.end)
	p.text.WriteString(with)
}
