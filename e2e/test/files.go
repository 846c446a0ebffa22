package test

import (
	"os"
	"path/filepath"
	"testing"
)

// ReadFile returns a file's content.
func ReadFile(path string) string { return string(Must(os.ReadFile(path))) }

// WriteFile writes a file, with any folders that it needs, and returns its path.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// TempFile writes a file in a new temporary folder, and returns its path.
func TempFile(t testing.TB, name, content string) string {
	t.Helper()
	return WriteFile(t, filepath.Join(t.TempDir(), name), content)
}
