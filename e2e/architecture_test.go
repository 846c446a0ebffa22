package e2e_test

import (
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
)

// layers gives each top-level package its row in the architecture's table.
func layers(t *testing.T) map[string]int {
	t.Helper()
	_, table, _ := strings.Cut(test.ReadFile("../docs/architecture.md"), "| Layer |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows, name := map[string]int{}, regexp.MustCompile("`(\\w+)`")
	for row, line := range strings.Split(table, "\n") {
		for _, found := range name.FindAllStringSubmatch(line, -1) {
			if _, err := os.Stat("../internal/" + found[1]); err != nil {
				t.Errorf("the table names a package that is gone: %v", err)
			}
			rows[found[1]] = row
		}
	}
	return rows
}

func TestTheTreeStaysSmallAndTheEngineKnowsNoTransport(t *testing.T) {
	if folders, err := os.ReadDir("../internal"); err != nil || len(folders) > 23 {
		t.Errorf("internal has %d folders; put a new package under its subject (%v)", len(folders), err)
	}
	imports, err := exec.Command("go", "list", "-deps", "../internal/engine").Output()
	if found := regexp.MustCompile(`.*(grpc|redis).*`).Find(imports); err != nil || found != nil {
		t.Errorf("the engine imports %s (%v)", found, err)
	}
}

func TestImportsPointDownTheArchitecture(t *testing.T) {
	rows := layers(t)
	err := fs.WalkDir(os.DirFS("../internal"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || strings.HasSuffix(path, "test") {
			return err
		}
		// A folder with no Go files has no imports.
		pkg, _ := build.ImportDir(filepath.Join("../internal", path), 0)
		from, _, _ := strings.Cut(path, "/")
		if len(pkg.GoFiles) > 0 && rows[from] == 0 {
			t.Errorf("the table lacks %s", from)
		}
		for _, imported := range pkg.Imports {
			_, inner, ours := strings.Cut(imported, "/moderatord/internal/")
			if to, _, _ := strings.Cut(inner, "/"); ours && rows[to] < rows[from] {
				t.Errorf("%s imports %s, which is above it", path, inner)
			}
		}
		return nil
	})
	test.NoError(t, err)
}
