// Command gen writes package fold's Chinese tables from Unicode's Unihan
// database, as Debian's unicode-data package ships it.
package main

import (
	"bufio"
	"compress/bzip2"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const header = "# Generated from the Unihan database, © Unicode, Inc. (see NOTICE). Do not edit.\n"

// A reading rarer than this would make unrelated words sound alike.
const leastReadingShare = 0.05

func main() {
	dir := flag.String("unihan", "/usr/share/unicode", "folder that holds Unihan_*.txt.bz2")
	flag.Parse()
	variants := read(filepath.Join(*dir, "Unihan_Variants.txt.bz2"))
	readings := read(filepath.Join(*dir, "Unihan_Readings.txt.bz2"))
	write("simplified.txt", simplified(variants["kSimplifiedVariant"]))
	write("pinyin.txt", pinyin(readings["kMandarin"], readings["kHanyuPinlu"]))
}

type property map[rune][]string

func read(path string) map[string]property {
	file, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	properties := map[string]property{}
	lines := bufio.NewScanner(bzip2.NewReader(file))
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) < 3 || !strings.HasPrefix(fields[0], "U+") {
			continue
		}
		if properties[fields[1]] == nil {
			properties[fields[1]] = property{}
		}
		properties[fields[1]][codePoint(fields[0])] = fields[2:]
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
	return properties
}

func write(path string, lines []string) {
	if err := os.WriteFile(path, []byte(header+strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
		log.Fatal(err)
	}
}

func codePoint(s string) rune {
	n, err := strconv.ParseInt(strings.TrimPrefix(s, "U+"), 16, 32)
	if err != nil {
		log.Fatal(err)
	}
	return rune(n)
}

// simplified returns lines of pairs: a traditional character, then its simplified form.
func simplified(variants property) []string {
	simpler := map[rune]rune{}
	for r, values := range variants {
		for _, value := range values {
			// A character that lists itself is in use in both scripts; a rare
			// variant outside the basic plane is no better form of it.
			to := codePoint(value)
			if to != r && (to <= 0xFFFF || len(values) == 1) {
				simpler[r] = to
				break
			}
		}
	}
	var lines []string
	for chunk := range slices.Chunk(slices.Sorted(maps.Keys(simpler)), 32) {
		var line []rune
		for _, r := range chunk {
			to := simpler[r]
			if again, ok := simpler[to]; ok {
				to = again
			}
			line = append(line, r, to)
		}
		lines = append(lines, string(line))
	}
	return lines
}

// pinyin returns one line for each toneless syllable, with its characters.
func pinyin(customary, counted property) []string {
	characters := map[string][]rune{}
	for r := rune(0x4E00); r <= 0x9FFF; r++ {
		counts, total := map[string]float64{}, 0.0
		for _, value := range counted[r] {
			reading, count, _ := strings.Cut(strings.TrimSuffix(value, ")"), "(")
			n, err := strconv.ParseFloat(count, 64)
			if err != nil {
				log.Fatal(err)
			}
			counts[toneless(reading)] += n
			total += n
		}
		if len(customary[r]) > 0 {
			counts[toneless(customary[r][0])] = total
		}
		for syllable, n := range counts {
			if n >= total*leastReadingShare {
				characters[syllable] = append(characters[syllable], r)
			}
		}
	}
	var lines []string
	for _, syllable := range slices.Sorted(maps.Keys(characters)) {
		lines = append(lines, fmt.Sprintf("%s %s", syllable, string(characters[syllable])))
	}
	return lines
}

// toneless spells a reading as it is typed, with v for ü.
func toneless(reading string) string {
	return strings.Map(func(r rune) rune {
		if r > 'z' {
			return -1
		}
		return r
	}, strings.ReplaceAll(norm.NFD.String(reading), "u\u0308", "v"))
}
