package engine

import (
	"encoding/json"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// A reading is a text as its receiver will understand it.
type reading struct {
	text string
	// origin maps a span back to the text that was read. Nil leaves it as it is.
	origin func(start, end int) (int, int)
}

func (r reading) trace(found detect.Hit) detect.Hit {
	if r.origin != nil {
		found.Start, found.End = r.origin(found.Start, found.End)
	}
	return found
}

func (r reading) unescaped() reading {
	text, origin := jsondoc.Unescape(r.text)
	if r.origin == nil {
		return reading{text, origin}
	}
	return reading{text, func(start, end int) (int, int) { return r.origin(origin(start, end)) }}
}

// readings returns the ways to read a text that may hold JSON escapes. JSON is
// often sent as a string inside JSON, so escapes are decoded up to twice.
func readings(text string) []reading {
	all := []reading{{text: text}}
	for range 2 {
		last := all[len(all)-1]
		next := last.unescaped()
		if len(next.text) == len(last.text) {
			break
		}
		all = append(all, next)
	}
	if len(all) > 1 && json.Valid([]byte(text)) {
		return all[1:] // in JSON an escape is never meant as typed
	}
	return all
}
