package match

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// Keyword is a word or phrase to find.
type Keyword struct {
	Text string
	// WholeWord refuses a match that starts or ends inside a word of an
	// alphabetic script.
	WholeWord bool
	// Homophones also finds a keyword with two or more Chinese characters in
	// pinyin and in characters of the same sound.
	Homophones bool
}

// KeywordSet finds many keywords in one pass over a folded view.
//
// It walks a trie with one thread for each match in progress, since a character
// such as $ may be a letter, a separator or itself. Ordinary text keeps one or
// two threads alive.
type KeywordSet struct {
	trie
	prefilter keywordPrefilter
	// loose sees through separators, repeats and digits for letters.
	loose bool
	// insideWords and phonetic say that some keyword needs that extra work.
	insideWords, phonetic bool
	cursors               sync.Pool
}

// mostSpellings bounds the readings of a keyword full of polyphonic characters.
const mostSpellings = 16

// NewKeywordSet returns a set for views in the given mode, whose matches are
// indexed as keywords is. A keyword that folds to nothing never matches.
func NewKeywordSet(keywords []Keyword, mode fold.Mode) *KeywordSet {
	s := &KeywordSet{trie: newTrie(len(keywords)), loose: mode&fold.Normalized != 0}
	s.cursors.New = func() any { return s.Cursor() }
	folded := make([]string, len(keywords))
	for i, keyword := range keywords {
		folded[i] = mode.Fold(keyword.Text)
		path, length := s.spell(folded[i])
		if length == 0 {
			continue
		}
		end := ending{keyword: int32(i), length: uint8(min(length, 255)), wholeWord: keyword.WholeWord}
		s.insert(path, end)
		s.insideWords = s.insideWords || !keyword.WholeWord && (keyword.Homophones || kindOf(path[0])&wordPart != 0)
		if keyword.Homophones && s.loose {
			end.phonetic = true
			for _, spelling := range pinyinSpellings(path) {
				s.insert(spelling, end)
				s.phonetic = true
			}
		}
	}
	s.prefilter = newKeywordPrefilter(len(s.nodes))
	s.prefilter.cutsWords = s.insideWords
	for i, keyword := range folded {
		s.prefilter.add(keyword, keywords[i].WholeWord)
	}
	return s
}

// spell returns a folded keyword's path in the trie, and its length.
func (s *KeywordSet) spell(keyword string) (path []rune, length int) {
	if !s.loose {
		return []rune(keyword), utf8.RuneCountInString(keyword)
	}
	path = make([]rune, 0, len(keyword))
	for word := range strings.FieldsSeq(keyword) {
		if length > 0 {
			path = append(path, wordBreak)
		}
		for _, r := range word {
			path = append(path, r)
			length++
		}
	}
	return path, length
}

// pinyinSpellings writes each Chinese character of path as a syllable between
// word breaks. One character alone sounds like too much else, and gets none.
func pinyinSpellings(path []rune) [][]rune {
	spellings, characters, afterSyllable := [][]rune{nil}, 0, false
	for i, r := range path {
		readings := fold.Readings(r)
		isSyllable := len(readings) > 0
		var separator []rune
		if i > 0 && (isSyllable || afterSyllable) && r != wordBreak && path[i-1] != wordBreak {
			separator = []rune{wordBreak}
		}
		afterSyllable = isSyllable
		var longer [][]rune
		for _, spelling := range spellings {
			if !isSyllable {
				longer = append(longer, slices.Concat(spelling, separator, []rune{r}))
			}
			for _, reading := range readings {
				longer = append(longer, slices.Concat(spelling, separator, []rune(reading)))
			}
		}
		spellings = longer[:min(len(longer), mostSpellings)]
		if isSyllable {
			characters++
		}
	}
	if characters < 2 {
		return nil
	}
	return spellings
}

// Find yields every match in text, in order of their ends. Of a keyword's
// matches that end together, it yields the longest.
func (s *KeywordSet) Find(text string, budget *Budget, yield func(Match)) {
	c, _ := s.cursors.Get().(*KeywordCursor)
	c.complete = true
	c.Advance(text, budget, yield)
	c.emit(character{}, budget, yield)
	*c = KeywordCursor{set: s, partials: c.partials[:0], next: c.next[:0], found: c.found[:0], starts: c.starts[:0]}
	s.cursors.Put(c)
}

// Cursor returns a cursor at the start of a text.
func (s *KeywordSet) Cursor() *KeywordCursor { return &KeywordCursor{set: s} }
