package engine

import (
	"flag"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
)

var folders = flag.String("folders", "", "folders of real files to check, separated by spaces (default: a sample of Go's library)")

var (
	sourceFile = regexp.MustCompile(`\.(go|py|[cm]?js|ts|c|h|java|rs|rb|php|pm|sh|html|xml|json|ya?ml|toml|ini|cfg|md|rst|txt)$`)
	// Tests are left out, as many hold keys and attacks on purpose. So is whatever was installed into Python.
	testFile = regexp.MustCompile(`^(_*tests?_*(\.\w+)?|site-packages|testdata|fixtures|test_.*)$|[_.](test|spec)\.`)
)

// realFiles returns every stride-th source or documentation file of at most maxSize bytes.
func realFiles(t *testing.T, roots []string, stride int, maxSize int64) (paths []string) {
	seen := 0
	for _, root := range roots {
		err := filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case testFile.MatchString(entry.Name()) && entry.IsDir():
				return fs.SkipDir
			case testFile.MatchString(entry.Name()) || !entry.Type().IsRegular() || !sourceFile.MatchString(path):
				return nil
			}
			info, err := entry.Info()
			if err == nil && info.Size() > 0 && info.Size() <= maxSize {
				seen++
				if seen%stride == 0 {
					paths = append(paths, path)
				}
			}
			return err
		})
		test.NoError(t, err)
	}
	return paths
}

// An agent reads files as tool results and quotes them in replies. make real-files runs this on thousands.
func TestRealFilesPassUntouched(t *testing.T) {
	paths := realFiles(t, strings.Fields(*folders), 1, 1<<20)
	if *folders == "" {
		root := strings.TrimSpace(string(test.Must(exec.Command("go", "env", "GOROOT").Output())))
		paths = realFiles(t, []string{filepath.Join(root, "src")}, 20, 16<<10)
	}
	e := compile(t, Default().Text)
	files, blocked, touched, kinds := 0, 0, 0, map[string]int{}
	for _, path := range paths {
		content := test.Must(os.ReadFile(path))
		if !utf8.Valid(content) {
			continue
		}
		files++
		causes, stopped := map[string]bool{}, false
		for _, m := range []decision.Message{toolResult(string(content)), output(string(content))} {
			d := decide(t, e, m)
			stopped = stopped || d.Verdict == decision.VerdictBlock || d.Replaced
			for _, f := range d.Findings {
				if kind := f.RuleID + ": " + f.Entry; d.Verdict != decision.VerdictAllow && f.Action != decision.ActionFlag && !causes[kind] {
					causes[kind] = true
					kinds[kind]++
					text := []rune(m.Text)
					t.Logf("%s: %s, %s: %.120q", path, m.Stage, kind, string(text[max(0, f.Start-30):f.End]))
				}
			}
		}
		if stopped {
			blocked++
		}
		if stopped || len(causes) > 0 {
			touched++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		t.Logf("%4d %s", kinds[kind], kind)
	}
	t.Logf("of %d files, %d were blocked or replaced, and %d blocked or changed", files, blocked, touched)
	if files < 100 || float64(blocked) > 0.0005*float64(files) || float64(touched) > math.Ceil(0.002*float64(files)) {
		t.Error("want 100 files or more, with at most 0.05% blocked and 0.2% blocked or changed")
	}
}
