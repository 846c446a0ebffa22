package llm

// defaultConcurrency is the number of calls that a model gets at once.
const defaultConcurrency = 16

// Endpoint is one model on one server, as the config file names it.
type Endpoint struct {
	// URL is the API's base, such as http://127.0.0.1:11434/v1.
	URL   string
	Model string
	Key   Key
	API   API
	// Multimodal says that the model accepts images.
	Multimodal bool
	// ExtraBody is added to every request, and wins over the client's own
	// sampling settings. A nil value leaves a field out.
	ExtraBody map[string]any
	// Concurrency is defaultConcurrency if zero.
	Concurrency int
	// Guard is set for a safety classifier, which takes no instructions.
	Guard Guard
	// Labels and Threshold are for a Classifier: one of the labels, at the threshold or above, is a hit.
	Labels    []string
	Threshold float64
	// Proxy opens the model to callers of the gateway.
	Proxy bool
}

// path is where the model answers, under URL.
func (e Endpoint) path() string {
	switch {
	case e.Guard == Classifier:
		return "classify"
	case e.API == Anthropic:
		return "messages"
	}
	return "chat/completions"
}

// API is the protocol that a model's server speaks.
type API string

// The APIs. The zero value is OpenAI's.
const (
	OpenAI    API = ""
	Anthropic API = "anthropic"
)

// Guard names a family of safety classifiers.
type Guard string

// The guard families.
const (
	LlamaGuard Guard = "llama_guard"
	Qwen3Guard Guard = "qwen3guard"
	// Classifier is any model behind POST /classify, as vLLM, SGLang and Infinity serve it.
	Classifier Guard = "classifier"
)

// Key is an API key that prints and logs as a placeholder.
type Key string

const hiddenKey = "[KEY]"

func (Key) String() string { return hiddenKey }

// GoString hides the key from %#v.
func (Key) GoString() string { return hiddenKey }

// MarshalText hides the key from JSON, YAML and slog.
func (Key) MarshalText() ([]byte, error) { return []byte(hiddenKey), nil }
