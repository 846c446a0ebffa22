package cli

import (
	"regexp"
	"strings"
	"testing"
)

const scanRules = `rules:
  - {id: fraud, keywords: [刷单, free money], scope: input}
  - {id: watch, keywords: [refund], action: flag}
`

// runOnFiles runs a command line in a folder of its own that holds rules.yaml and the files.
func runOnFiles(t *testing.T, stdin, line string, files ...string) outcome {
	t.Chdir(saveFolder(t, append(files, "rules.yaml", scanRules)...))
	return runWithInput(t, stdin, strings.Fields(line)...)
}

func TestScanListsHitsMaskedAndInert(t *testing.T) {
	got := runOnFiles(t, "a refund\n", "scan --rules rules.yaml a.csv -", "a.csv", "id;text\n1;hello\n2;刷单 mira.holt@example.org \x1b[2J\n")
	got.expect(t, exitFlagged, "Messages: 3. Blocked: 1 (33.33%). Rewritten: 0 (0.00%). Only flagged: 1")
	if want := "a.csv:3: block [fraud: 刷单] 刷单 [EMAIL] \\u001b[2J\nstdin:1: flag [watch: refund] a refund\n"; got.stdout != want {
		t.Errorf("got %q, want %q", got.stdout, want)
	}
}

func TestScanAllGivesAnObjectForEachMessage(t *testing.T) {
	got := runOnFiles(t, "刷单\nrefund\n", "scan --rules rules.yaml --all --json --stage output -")
	got.expectJSON(t, exitOK, `..#.[line,verdict,findings.#]`, `[[1,"allow",0],[2,"allow",1]]`)
}

func TestEvalScoresBySourceAndRule(t *testing.T) {
	files := []string{
		"a.jsonl", `{"text":"刷单","label":1,"source":"spam","lang":"zh"}
{"text":"刷单","label":1,"source":"spam","lang":"zh","stage":"output"}`,
		"chat.txt", "hello\nno free money here\n",
	}
	got := runOnFiles(t, "", "eval --rules rules.yaml --label 0 a.jsonl chat.txt", files...)
	got.stdout = regexp.MustCompile(` +`).ReplaceAllString(got.stdout, " ")
	got.expect(t, exitOK,
		"\nchat 0 - - 2 1 (50.00%) 1 (50.00%)\nspam zh 2 1 (50.00%) 1 (50.00%) 0 - -\n",
		"\nfraud 2 1 (50.00%) 1 (50.00%) 2 1 (50.00%) 1 (50.00%)\n",
		"first:\nchat.txt:2: block [fraud: free money] no free money here\n",
		"first:\na.jsonl:2: allow 刷单\n")
	got = runOnFiles(t, "", "eval --rules rules.yaml --json a.jsonl", files...)
	got.expectJSON(t, exitOK, `[total.harmful.acted,misses.0.line]`, "[1,2]")
}

func TestAgainstRanksEntriesByTheMessagesTheyFireOn(t *testing.T) {
	got := runOnFiles(t, "", "rules test rules.yaml --against chat.txt --json", "chat.txt", "刷单刷单刷单\nrefund\nrefund please\nhello\n")
	got.expectJSON(t, exitOK, `against.entries.#.[entry,messages,first]`, `[["refund",2,"chat.txt:2"],["刷单",1,"chat.txt:1"]]`)
}

func TestBadFilesOfMessagesAreRefusedWithTheirPlace(t *testing.T) {
	files := []string{"a.txt", "hello\n", "empty.txt", "", "long.txt", "\n" + strings.Repeat("a", 1<<20+1)}
	for line, want := range map[string]string{
		"scan a.txt missing.txt": "missing.txt",
		"scan .":                 ". is a folder",
		"scan long.txt":          "long.txt:2: the text is 1048577 bytes, the limit is 1048576",
		"eval a.txt":             "a.txt:1: the row has no label",
		"eval empty.txt":         "no messages",
	} {
		if got := runOnFiles(t, "", line+" --rules rules.yaml", files...).expect(t, exitError, want); got.stdout != "" {
			t.Errorf("%s printed %s", line, got.stdout)
		}
	}
}
