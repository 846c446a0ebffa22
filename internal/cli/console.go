package cli

import (
	"net/http"

	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/console"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server"
)

func consoleMounts(rules *catalog.Catalog, models llm.Registry) []server.Mount {
	pages := http.HandlerFunc(console.ServePages)
	return []server.Mount{
		{Pattern: console.HomePattern, Handler: pages, Need: access.Public},
		{Pattern: console.AssetsPattern, Handler: pages, Need: access.Public},
		{Pattern: console.EditorPattern, Handler: console.NewEditor(rules, models), Need: access.Admin},
		{Pattern: console.ModePattern, Handler: console.NewModeReader(rules), Need: access.Check},
	}
}
