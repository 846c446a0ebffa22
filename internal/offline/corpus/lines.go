package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/moderatord/moderatord/internal/text/textfile"
)

// longestRow leaves room for a text of 1 MiB that is all JSON escapes.
const longestRow = 16 << 20

var errLongRow = fmt.Errorf("the row is over the limit of %d MiB; put each message in a row of its own", longestRow>>20)

// lineReader reads lines that end in LF, CRLF or CR.
type lineReader struct {
	scanner *bufio.Scanner
	// number and line are those of the latest line.
	number int
	line   string
	again  bool
	err    error
}

func newLineReader(r io.Reader) *lineReader {
	l := &lineReader{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, 64<<10), longestRow)
	searched, afterCR := 0, false
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		skip := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			skip = 1
		}
		from := max(skip, searched)
		if i := bytes.IndexAny(data[from:], "\r\n"); i >= 0 {
			searched, afterCR = 0, data[from+i] == '\r'
			return from + i + 1, data[skip : from+i], nil
		}
		// A line that a read error cut short is not a line.
		if atEOF && len(data) > skip && l.scanner.Err() == nil {
			searched = 0
			return len(data), data[skip:], nil
		}
		searched = len(data)
		return 0, nil, nil
	})
	return l
}

// next returns the next line, or else the same error each time.
func (l *lineReader) next() (string, error) {
	if l.again || l.err != nil {
		l.again = false
		return l.line, l.err
	}
	l.number++
	scanned := l.scanner.Scan()
	// Files that were joined end to end keep their byte order marks.
	l.line = strings.TrimPrefix(l.scanner.Text(), "\uFEFF")
	switch err := l.scanner.Err(); {
	case strings.ContainsRune(l.line, 0):
		l.err = errors.New("this is not text; save a spreadsheet as CSV, or name the encoding, such as --encoding utf-16le")
	case scanned:
	case errors.Is(err, textfile.ErrNotUTF8):
		l.err = errors.New("this is not UTF-8 text; save it as UTF-8 CSV or text, or name the encoding, such as --encoding gbk")
	case errors.Is(err, bufio.ErrTooLong):
		l.err = errLongRow
	case err != nil:
		l.err = err
	default:
		l.err = io.EOF
	}
	return l.line, l.err
}

// unread makes next give the latest line once more.
func (l *lineReader) unread() { l.again = true }

func (l *lineReader) nextFilled() (string, error) {
	for {
		if line, err := l.next(); err != nil || !isBlank(line) {
			return line, err
		}
	}
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
