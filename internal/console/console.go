// Package console is the web console: its pages, and the few calls that help
// them edit a draft.
//
// The pages are a client of the public HTTP API. The calls here change nothing:
// each works on the documents that it is sent, and on the rule sets in force.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Where the handlers belong on the HTTP port, as patterns of http.ServeMux.
const (
	HomePattern   = "GET /{$}"
	AssetsPattern = "GET /console/"
	EditorPattern = "POST /console/"
	ModePattern   = "POST /console/mode"
)

// policy allows only the console's own files. With Trusted Types and no policy
// for them, the browser refuses to turn any string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed web
var web embed.FS

// contentTypes does not ask the system, whose tables can be wrong for scripts.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
}

// ServePages serves HomePattern and AssetsPattern. The files hold no data, so they need no key.
func ServePages(w http.ResponseWriter, r *http.Request) {
	name, isAsset := strings.CutPrefix(r.URL.Path, "/console/")
	if !isAsset {
		name = "index.html"
	}
	content, err := readAsset(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func readAsset(name string) ([]byte, error) {
	switch name {
	case "messages.json":
		return json.Marshal(i18n.Chinese())
	case "builtins.json":
		var categories []ruleset.Choice
		var placeholders []string
		for _, b := range builtins.All {
			categories = append(categories, b.Categories()...)
			if b.Placeholders != nil {
				placeholders = append(placeholders, b.Placeholders(&ruleset.Rule{Builtin: b.Builtin})...)
			}
		}
		return json.Marshal(map[string]any{"builtins": builtins.Catalogue(), "categories": categories, "placeholders": placeholders})
	}
	return web.ReadFile("web/" + name)
}
