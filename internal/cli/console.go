package cli

import (
	"net/http"

	"github.com/moderatord/moderatord/internal/console"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server"
)

func consoleMounts(options engine.Options) []server.Mount {
	pages := http.HandlerFunc(console.ServePages)
	return []server.Mount{
		{Pattern: console.HomePattern, Handler: pages, Need: access.Public},
		{Pattern: console.AssetsPattern, Handler: pages, Need: access.Public},
		{Pattern: console.EditorPattern, Handler: console.NewEditor(options), Need: access.Admin},
	}
}
