// Package alerttest is a webhook's receiver on loopback, for tests.
package alerttest

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Receiver keeps what is posted to it until its test ends.
type Receiver struct {
	URL string

	mu      sync.Mutex
	answers []Answer
	posts   []Post
}

// Post is a request that arrived.
type Post struct {
	URL    *url.URL
	Header http.Header
	Body   string
}

// Get returns the value at a gjson path of the body.
func (p Post) Get(path string) gjson.Result { return gjson.Get(p.Body, path) }

// Answer is a response. The zero value is an empty 200.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// New starts a receiver that gives the answers in order, and then repeats the last.
func New(t testing.TB, answers ...Answer) *Receiver {
	r := &Receiver{answers: answers}
	server := httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	// An idle connection would stop the clock of a synctest bubble.
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Answer replaces the answers that are left.
func (r *Receiver) Answer(answers ...Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers = answers
}

// Posts returns the requests so far, in order.
func (r *Receiver) Posts() []Post {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.posts)
}

func (r *Receiver) next(post Post) (answer Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.posts = append(r.posts, post)
	if len(r.answers) > 0 {
		answer = r.answers[0]
	}
	if len(r.answers) > 1 {
		r.answers = r.answers[1:]
	}
	return answer
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil || request.Method != http.MethodPost || request.Header.Get("Content-Type") != "application/json" || !gjson.ValidBytes(body) {
		http.Error(w, "this is not a POST of JSON", http.StatusBadRequest)
		return
	}
	answer := r.next(Post{request.URL, request.Header, string(body)})
	maps.Copy(w.Header(), answer.Header)
	if answer.Status != 0 {
		w.WriteHeader(answer.Status)
	}
	_, _ = io.WriteString(w, answer.Body)
}
