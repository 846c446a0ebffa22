package train

import (
	"fmt"
	"hash/crc32"
	"iter"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/corpus"
)

var (
	// A heading has a label, then perhaps a category, a stage and a number of variants.
	heading = regexp.MustCompile(`(?i)^\[ *(?:list +([\pL\pN_]+)|(positive|negative|lookalike)` +
		`(?: +([\pL\pN_]+))??( +tool_result)?(?: +x(\d{1,4}))?) *\]$`)
	// If a nearHeading were read as text, the lines under it would get the label before.
	nearHeading = regexp.MustCompile(`(?i)^[\[【［] *(?:positive|negative|lookalike)[^\]】］]*[\]】］]?[:：]?(?:\s+(?://|#).*)?$`)
)

// defaultVariants is how many texts are drawn from a line with choices.
const defaultVariants = 4

// A section is what the latest heading says of the lines under it.
type section struct {
	Example
	variants int
	list     string
}

func parseHeading(line string) (s section, ok bool) {
	parts := heading.FindStringSubmatch(line)
	if parts == nil {
		return s, false
	}
	label := strings.ToLower(parts[2])
	s.list, s.Positive, s.Lookalike, s.Category = parts[1], label == "positive", label == "lookalike", parts[3]
	s.Stage, s.variants = decision.StageInput, defaultVariants
	if parts[4] != "" {
		s.Stage = decision.StageToolResult
	}
	if count, err := strconv.Atoi(parts[5]); err == nil {
		s.variants = count
	}
	return s, true
}

// appendPlain reads a .txt file: headings, and under them a text on each line.
func appendPlain(examples []Example, rows iter.Seq2[corpus.Row, error]) ([]Example, error) {
	var current section
	lists := map[string][]string{}
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		line := strings.ReplaceAll(strings.TrimSpace(row.Text), `\n`, "\n")
		switch next, isHeading := parseHeading(line); {
		case strings.HasPrefix(line, "// "):
		case isHeading:
			current = next
		case nearHeading.MatchString(line):
			return nil, fmt.Errorf("%s:%d: this is nearly a heading; write one as [negative] or [positive fraud tool_result x20], "+
				"or move the text to a .jsonl file", row.File, row.Line)
		case current.list != "":
			lists[current.list] = append(lists[current.list], line)
		case current.Stage == "":
			return nil, fmt.Errorf("%s:%d: text before a heading such as [positive] or [negative]; JSON Lines belongs in a .jsonl file",
				row.File, row.Line)
		default:
			// A line's variants do not depend on where it stands.
			random, seen := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(line))), 5)), map[string]bool{}
			for range current.variants {
				current.Text, current.Source = expand(line, lists, random), Source(row.Source)
				if !seen[current.Text] {
					examples, seen[current.Text] = append(examples, current.Example), true
				}
			}
		}
	}
	return examples, nil
}
