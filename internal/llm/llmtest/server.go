// Package llmtest is a model server on loopback, for tests.
//
// It plays a script, and can first turn requests down as a given provider does.
// The providers' behaviour follows their documentation and users' reports.
package llmtest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/llm"
)

// Server answers every POST under /v1 until its test ends.
type Server struct {
	// URL is the API's base, ending in /v1.
	URL string

	mu       sync.Mutex
	script   []Step
	requests []Request
}

// Request is a call that the server received.
type Request struct {
	// Path is such as /v1/chat/completions.
	Path   string
	Header http.Header
	Body   []byte
}

// Get returns the value at a gjson path of the body, such as "messages.0.content".
func (r Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Text returns the text of all messages.
func (r Request) Text() string {
	var texts []string
	for _, content := range r.Get("messages.#.content").Array() {
		if content.IsArray() {
			content = content.Get("0.text")
		}
		texts = append(texts, content.Str)
	}
	return strings.Join(texts, "\n")
}

// Response is what the server sends.
type Response struct {
	// Status is 200 if zero.
	Status int
	Header http.Header
	Body   string
	// Until holds the rest back, after any Preamble, until it is closed or the
	// caller leaves.
	Until    <-chan struct{}
	Preamble string
}

// Step answers one request.
type Step func(Request) Response

// New starts a server that plays the steps in order, and then repeats the last.
func New(t testing.TB, script ...Step) *Server {
	t.Helper()
	s := &Server{script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/", s.serve)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Endpoint returns the settings of a model on this server.
func (s *Server) Endpoint() llm.Endpoint { return llm.Endpoint{URL: s.URL, Model: "test-model"} }

// Script replaces the steps that are left.
func (s *Server) Script(script ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns the calls so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) next(request Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.script) == 0 {
		return Fail(http.StatusNotImplemented, "", "the test server has no script")
	}
	step := s.script[0]
	if len(s.script) > 1 {
		s.script = s.script[1:]
	}
	return step
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !json.Valid(body) {
		http.Error(w, "the body is not JSON", http.StatusBadRequest)
		return
	}
	request := Request{Path: r.URL.Path, Header: r.Header, Body: body}
	response := s.next(request)(request)
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), response.Header)
	if response.Status != 0 {
		w.WriteHeader(response.Status)
	}
	if response.Preamble != "" {
		_, _ = io.WriteString(w, response.Preamble)
		_ = http.NewResponseController(w).Flush()
	}
	if response.Until != nil {
		select {
		case <-response.Until:
		case <-r.Context().Done():
			return
		}
	}
	_, _ = io.WriteString(w, response.Body)
}
