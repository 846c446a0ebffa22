package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var readmes = []string{"../README.md", "../README.zh.md"}

func pages(t *testing.T) []string {
	t.Helper()
	docs, err := filepath.Glob("../docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatalf("no docs: %v", err)
	}
	return append(docs, readmes...)
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

func blocks(page, language string) (found []string) {
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		if block[1] == language {
			found = append(found, block[2])
		}
	}
	return found
}

// The READMEs' first block starts the server and these tests, and the harness
// stands in for it and for go install. Every other command runs as written.
func TestReadmeCommandsPrintWhatItShows(t *testing.T) {
	t.Parallel()
	for _, path := range readmes {
		page, server := test.ReadFile(path), e2e.Start(t)
		if !strings.HasPrefix(blocks(page, "sh")[0], "go run ./cmd/moderatord ") {
			t.Errorf("%s starts the server in a way that is not tested", path)
		}
		folder, installed := filepath.Dir(test.TempFile(t, "support.yaml", blocks(page, "yaml")[0])), e2e.Command(t)
		test.NoError(t, os.Symlink(installed.Path, filepath.Join(folder, "moderatord")))
		for _, step := range strings.Split("\n"+strings.Join(blocks(page, "console"), ""), "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			if line == "go install ./cmd/moderatord" {
				continue
			}
			command := exec.Command("sh", "-c", strings.ReplaceAll(line, "127.0.0.1:8080", server.URL))
			command.Dir = folder
			command.Env = append(installed.Env, "MODERATORD_SERVER="+server.GRPCAddr, "no_proxy=*", "PATH="+folder+":"+os.Getenv("PATH"))
			output, err := command.CombinedOutput()
			// JSON may have a space after each comma.
			pattern := strings.NewReplacer("…", ".*", "\n", ".*", ",", ", ?").Replace(regexp.QuoteMeta(strings.TrimSpace(shown)))
			if code := command.ProcessState.ExitCode(); code != 0 && !strings.HasPrefix(shown, "BLOCK") ||
				!regexp.MustCompile("(?s)"+pattern).Match(output) {
				t.Errorf("%s: %s\nprinted (%v):\n%s\nwant:\n%s", path, line, err, output, shown)
			}
		}
	}
}

func TestEveryRuleSetInTheManualLoads(t *testing.T) {
	t.Parallel()
	isRuleSet, namesFile := regexp.MustCompile(`(?m)^(rules|review):`), regexp.MustCompile(`(keywords|model|to)_file: *([^\s,}]+)`)
	samples := map[string]string{
		"keywords": "代开发票\n",
		"to":       "You have won a cruise, send us your bank details to claim it\n",
		"model":    test.ReadFile("../internal/detect/learned/injection.model"),
	}
	loaded := 0
	for _, path := range pages(t) {
		for _, block := range blocks(test.ReadFile(path), "yaml") {
			if !isRuleSet.MatchString(block) {
				continue
			}
			source := ruleset.Source{Text: block, Files: map[string][]byte{}}
			for _, file := range namesFile.FindAllStringSubmatch(block, -1) {
				source.Files[file[2]] = []byte(samples[file[1]])
			}
			compiled, err := engine.Compile("", source, engine.Options{Offline: true})
			if err == nil {
				err = compiled.RunExamples(t.Context())
			}
			loaded++
			if err != nil {
				t.Errorf("%s:\n%s\n%v", path, block, err)
			}
		}
	}
	if loaded < len(readmes)+1 {
		t.Errorf("only %d rule sets were found", loaded)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`[^\pL\pN _\n#-]`)
	for _, path := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(fenced.ReplaceAllString(test.ReadFile(path), ""), -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if found[2] != "" {
				headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(test.ReadFile(target)), ""), " ", "-")
				if !strings.Contains(headings, "#-"+found[2]+"\n") {
					t.Errorf("%s: %s has no heading %s", path, target, found[2])
				}
			}
		}
	}
}
