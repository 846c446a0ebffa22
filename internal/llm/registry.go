package llm

// Registry has the configured models by name. It outlives rule sets, so that a
// new revision keeps each model's breaker and what was learned about its server.
type Registry map[string]*Client

// NewRegistry makes a client for each endpoint. It makes no call.
func NewRegistry(endpoints map[string]Endpoint) Registry {
	models := make(Registry, len(endpoints))
	for name, endpoint := range endpoints {
		models[name] = New(endpoint)
	}
	return models
}
