package cli

import "testing"

func TestImportPrintsARuleSetThatChecksText(t *testing.T) {
	imported := runWithInput(t, "代开发票,刷单", "rules", "import", "words", "-", "--name", "shop")
	imported.expect(t, exitOK, "note: this rule set does not run")
	path := saveFiles(t, "imported.yaml", imported.stdout)
	runWithInput(t, "", "check", "--rules", path, "招人刷单").expect(t, exitFlagged, "rule set shop,")
	if got := runWithInput(t, "", "rules", "import", "xpert", path).expect(t, exitError); got.stdout != "" {
		t.Errorf("a file of another format printed %s", got.stdout)
	}
}
