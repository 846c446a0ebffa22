package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const scanRules = `rules:
  - {id: fraud, keywords: [刷单, free money], scope: input}
  - {id: watch, keywords: [refund], action: flag}
`

// runOnFiles runs a command line in a folder of its own that holds rules.yaml and the files.
func runOnFiles(t *testing.T, files map[string]string, stdin, line string) (stdout, stderr string, code int) {
	t.Helper()
	t.Chdir(t.TempDir())
	files["rules.yaml"] = scanRules
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, errs strings.Builder
	code = Run(t.Context(), strings.Fields(line), strings.NewReader(stdin), &out, &errs)
	return out.String(), errs.String(), code
}

func TestScanListsHitsMaskedAndInert(t *testing.T) {
	files := map[string]string{"a.csv": "id;text\n1;hello\n2;刷单 mira.holt@example.org \x1b[2J\n"}
	stdout, stderr, code := runOnFiles(t, files, "a refund\n", "scan --rules rules.yaml a.csv -")
	want := "a.csv:3: block [fraud: 刷单] 刷单 [EMAIL] \\u001b[2J\nstdin:1: flag [watch: refund] a refund\n"
	if stdout != want || code != exitFlagged ||
		!strings.HasPrefix(stderr, "Messages: 3. Blocked: 1 (33.33%). Rewritten: 0 (0.00%). Only flagged: 1") {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
}

func TestScanAllGivesAnObjectForEachMessage(t *testing.T) {
	stdout, _, code := runOnFiles(t, map[string]string{}, "刷单\nrefund\n", "scan --rules rules.yaml --all --json --stage output -")
	if got := gjson.Get(stdout, `..#.[line,verdict,findings.#]`).Raw; got != `[[1,"allow",0],[2,"allow",1]]` || code != exitOK {
		t.Errorf("exit %d: %s", code, stdout)
	}
}

func TestEvalScoresBySourceAndRule(t *testing.T) {
	files := map[string]string{
		"a.jsonl": `{"text":"刷单","label":1,"source":"spam","lang":"zh"}
{"text":"刷单","label":1,"source":"spam","lang":"zh","stage":"output"}`,
		"chat.txt": "hello\nno free money here\n",
	}
	stdout, stderr, _ := runOnFiles(t, files, "", "eval --rules rules.yaml --label 0 a.jsonl chat.txt")
	tidy := regexp.MustCompile(` +`).ReplaceAllString(stdout, " ")
	for _, want := range []string{
		"\nchat 0 - - 2 1 (50.00%) 1 (50.00%)\nspam zh 2 1 (50.00%) 1 (50.00%) 0 - -\n",
		"\nfraud 2 1 (50.00%) 1 (50.00%) 2 1 (50.00%) 1 (50.00%)\n",
		"first:\nchat.txt:2: block [fraud: free money] no free money here\n",
		"first:\na.jsonl:2: allow 刷单\n",
	} {
		if !strings.Contains(tidy, want) {
			t.Errorf("no %q in\n%s%s", want, stdout, stderr)
		}
	}
	stdout, _, code := runOnFiles(t, files, "", "eval --rules rules.yaml --json a.jsonl")
	if got := gjson.Get(stdout, `[total.harmful.acted,misses.0.line]`).Raw; got != "[1,2]" || code != exitOK {
		t.Errorf("exit %d: %s", code, stdout)
	}
}

func TestAgainstRanksEntriesByTheMessagesTheyFireOn(t *testing.T) {
	files := map[string]string{"chat.txt": "刷单刷单刷单\nrefund\nrefund please\nhello\n"}
	stdout, stderr, code := runOnFiles(t, files, "", "rules test rules.yaml --against chat.txt --json")
	if got := gjson.Get(stdout,
		`against.entries.#.[entry,messages,first]`).Raw; got != `[["refund",2,"chat.txt:2"],["刷单",1,"chat.txt:1"]]` || code != exitOK {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
}

func TestBadFilesOfMessagesAreRefusedWithTheirPlace(t *testing.T) {
	files := map[string]string{"a.txt": "hello\n", "empty.txt": "", "long.txt": "\n" + strings.Repeat("a", 1<<20+1)}
	for line, want := range map[string]string{
		"scan a.txt missing.txt": "missing.txt",
		"scan .":                 ". is a folder",
		"scan long.txt":          "long.txt:2: the text is 1048577 bytes, the limit is 1048576",
		"eval a.txt":             "a.txt:1: the row has no label",
		"eval empty.txt":         "no messages",
	} {
		if stdout, stderr, code := runOnFiles(t, files, "", line+" --rules rules.yaml"); code != exitError ||
			stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d\n%s%s", line, code, stdout, stderr)
		}
	}
}
