package gateway

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// maxMembers bounds the search for a key, which each chunk of a stream and each item of a request repeats.
const maxMembers = 1000

// A gatherer puts the chunks of a stream together, and counts the bytes that it keeps.
type gatherer struct {
	reader
	kept int
	// growing has the strings that come in pieces, so that each is copied once.
	growing map[*node]*strings.Builder
}

// overlay gives an object the members of a later version. An empty value or a 0 replaces nothing:
// Azure's chunks of filter results have those for the id, the model and the time.
func (g *gatherer) overlay(old, later *node) {
	g.merge(old, later, func(member, value *node) {
		g.kept += value.Size() - member.Size()
		*member = *value
	})
}

// proseKey names a string whose pieces may be alike. Under any other key, a repeat is a name that every delta has.
var proseKey = regexp.MustCompile(`(text|content|thinking|thought|reasoning|summary|transcript)$`)

// join adds a delta to an object as clients do: strings and lists grow, and items with the same index are one.
func (g *gatherer) join(whole, delta *node) {
	g.merge(whole, delta, func(member, piece *node) {
		switch {
		case member.Kind != piece.Kind || member.Kind == jsontree.Literal:
			g.kept += piece.Size() - member.Size()
			*member = *piece
		case member.Kind == jsontree.Object:
			g.join(member, piece)
		case member.Kind == jsontree.List:
			g.joinItems(member, piece.Items)
		case member.Text != piece.Text || proseKey.MatchString(member.Key):
			g.extend(member, piece.Text)
		}
	})
}

func (g *gatherer) merge(into, from *node, combine func(member, value *node)) {
	for i := 0; from.Is(jsontree.Object) && i < len(from.Items); i++ {
		value := from.Items[i]
		switch member := into.Get(value.Key); {
		case len(into.Items) > maxMembers:
			g.complain("an object", "has more than the limit of %d members", maxMembers)
			return
		case member == nil:
			g.kept, into.Items = g.kept+value.Size(), append(into.Items, value)
		case !value.Empty() && (value.Kind != jsontree.Literal || value.Text != "0" || member.Null()):
			combine(member, value)
		}
	}
}

func (g *gatherer) joinItems(list *node, items []*node) {
	for _, item := range items {
		if count := len(list.Items); count > 0 && continues(list.Items[count-1], item) {
			g.join(list.Items[count-1], item)
		} else {
			g.kept, list.Items = g.kept+item.Size(), append(list.Items, item)
		}
	}
}

// continues reports whether an item is a further piece of the last. Some servers give every item the index 0.
func continues(last, item *node) bool {
	agree := func(key string) bool {
		return last.Get(key).Empty() || item.Get(key).Empty() || last.Get(key).Text == item.Get(key).Text
	}
	return !last.Get("index").Empty() && !item.Get("index").Empty() && agree("index") && agree("type") && agree("id")
}

// extend adds a piece to a string.
func (g *gatherer) extend(text *node, piece string) {
	if g.growing == nil {
		g.growing = map[*node]*strings.Builder{}
	}
	if built := g.growing[text]; built == nil || built.String() != text.Text {
		g.growing[text] = &strings.Builder{}
		g.growing[text].WriteString(text.Text)
	}
	g.growing[text].WriteString(piece)
	text.Text, g.kept = g.growing[text].String(), g.kept+len(piece)
}

// write adds a piece to a text for the guard.
func (g *gatherer) write(text interface{ Add(string) }, piece string) {
	text.Add(piece)
	g.kept += len(piece)
}

func (g *gatherer) size() int { return g.kept }

// err returns the problem with what has been added so far.
func (g *gatherer) err() error {
	g.items = 0 // the limit is for each event
	switch {
	case g.problem != "":
		return badReply("the model's reply cannot be checked: %s", g.problem)
	case g.kept > maxReplyBytes:
		return replyTooLarge(maxReplyBytes)
	}
	return nil
}

func newObject() *node { return &node{Kind: jsontree.Object} }
