package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportPrintsARuleSetThatChecksText(t *testing.T) {
	var ruleSet, notes strings.Builder
	if code := Run(t.Context(), []string{"rules", "import", "words", "-", "--name", "shop"},
		strings.NewReader("代开发票,刷单"), &ruleSet, &notes); code != exitOK {
		t.Fatalf("exit %d: %s", code, &notes)
	}
	if !strings.Contains(ruleSet.String(), "name: shop\n") || !strings.HasPrefix(notes.String(), "note: this rule set does not run") {
		t.Errorf("printed:\n%s\nand noted:\n%s", &ruleSet, &notes)
	}
	path := filepath.Join(t.TempDir(), "shop.yaml")
	if err := os.WriteFile(path, []byte(ruleSet.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if code := Run(t.Context(), []string{"check", "--rules", path, "招人刷单"}, nil, &notes, &notes); code != exitFlagged {
		t.Errorf("exit %d: %s", code, &notes)
	}

	ruleSet.Reset()
	if code := Run(t.Context(), []string{"rules", "import", "xpert", path}, nil, &ruleSet, &notes); code != exitError || ruleSet.Len() > 0 {
		t.Errorf("a file of another format: exit %d, and printed %s", code, &ruleSet)
	}
}
