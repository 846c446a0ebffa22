package gateway

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
)

// Every string that an adapter has not claimed goes to the guard as a field. These are the only
// exceptions, since a mask would break them. Each must also look like its kind.
var (
	// idKeys count only in an object that an adapter knows.
	idKeys = []string{
		"id", "call_id", "tool_call_id", "tool_use_id", "previous_response_id", "approval_request_id", "conversation", "container",
		"model", "system_fingerprint", "user", "user_id", "safety_identifier", "prompt_cache_key",
	}
	enumKeys = []string{
		"type", "role", "object", "status", "finish_reason", "stop_reason", "phase", "detail", "service_tier", "include", "modalities",
		"effort", "reasoning_effort", "verbosity", "truncation", "format", "encoding_format", "media_type",
	}
	signatureKeys = []string{"signature", "thought_signature", "thoughtSignature", "encrypted_content", "encrypted_index", "file_id"}
	// sealedTypes have a signature under "data".
	sealedTypes = []string{"redacted_thinking", "reasoning.encrypted"}
	base64Keys  = []string{"data", "blob", "file_data", "images", "b64_json", "result", "embedding"}
	addressKeys = []string{"image_url", "file_url", "video_url", "audio_url"}
)

const (
	lowerCase      = "abcdefghijklmnopqrstuvwxyz"
	upperCase      = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits         = "0123456789"
	base64Alphabet = lowerCase + upperCase + digits + "+/=\r\n"
	tokenAlphabet  = lowerCase + upperCase + digits + "+/=-_.:@|"
	// shortestMedia is longer than any key in base64, and shorter than any picture.
	shortestMedia = 89
)

var (
	dataURL    = regexp.MustCompile(`^data:[^\n]{0,500}?;base64,`)
	webAddress = regexp.MustCompile(`^https?://\S+$`)
)

func madeOf(text, alphabet string) bool { return strings.TrimLeft(text, alphabet) == "" }

// isName reports whether a text is too plain to hold a secret or a number: a few words, and perhaps a date.
func isName(text, letters string) bool {
	const longest, dateDigits = 48, 8
	words := strings.TrimRight(text, digits)
	return len(text) <= longest && len(text)-len(words) <= dateDigits && madeOf(words, letters)
}

func isID(text string) bool { return len(text) <= decision.MaxIDBytes && madeOf(text, tokenAlphabet) }

// A place is where a value stands: under a key in an object, or in a list there.
type place struct {
	key string
	// holderKey and holderType are the object's. known says that an adapter knows it.
	holderKey, holderType string
	known                 bool
}

// opaque reports whether a string is an id, an enum, a signature or media.
func (p place) opaque(text string) bool {
	key, kind := p.key, p.holderType
	switch {
	case slices.Contains(idKeys, key):
		return p.known && isID(text)
	case slices.Contains(enumKeys, key):
		return isName(text, lowerCase+"_./")
	case slices.Contains(signatureKeys, key), key == "data" && slices.Contains(sealedTypes, kind):
		return madeOf(text, tokenAlphabet)
	case slices.Contains(base64Keys, key):
		return kind != "text" && isBase64(text)
	case slices.Contains(addressKeys, key),
		key == "url" && (slices.Contains(addressKeys, p.holderKey) || p.holderKey == "source" && kind == "url"):
		// A signed address has a token in it. Zhipu takes a picture's base64 in place of one.
		return webAddress.MatchString(text) || isBase64(text)
	}
	return false
}

// measureKey names a seed, a time, a count or a bound, or an object of them. Their digits spell a phone or a card by chance.
var measureKey = regexp.MustCompile(`(?i)(seed|timestamp|m(in|ax)imum)$|` +
	`(^|_)(created|at|times?|timings?|duration|ms|ns|usage|cost|tokens|bytes|min|max)(_|$)`)

// opaqueNumber reports whether a long number is an id or a measure.
func (p place) opaqueNumber(number string) bool {
	return p.opaque(number) || measureKey.MatchString(p.key) || measureKey.MatchString(p.holderKey)
}

// isBase64 reports whether a text is media in base64, and not a list with a number or a key on each line.
func isBase64(text string) bool {
	const shortestLine = 60
	return len(text) >= shortestMedia && !strings.ContainsAny(text[:shortestLine], "\r\n") && madeOf(text, base64Alphabet)
}

// cutDataURL returns the header of a data URL and the base64 after it, or else no header and the whole text.
func cutDataURL(text string) (header, rest string) {
	header = dataURL.FindString(text[:min(len(text), 1<<10)])
	if header == "" || !madeOf(text[len(header):], base64Alphabet+"-_") {
		return "", text
	}
	return header, text[len(header):]
}

// decodeText returns what base64 encodes if that is a text file, which providers show to the model.
func decodeText(encoded string) string {
	const sniffed = 512
	// This spares the decoding of all other media.
	start, _ := base64.StdEncoding.DecodeString(encoded[:min(len(encoded), sniffed)])
	if !strings.HasPrefix(http.DetectContentType(start), "text/") {
		return ""
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil || !utf8.Valid(decoded) {
		return ""
	}
	return string(decoded)
}
