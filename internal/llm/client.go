// Package llm is the one client for OpenAI-compatible model servers.
//
// A Client talks to the address that it was given and to no other: it follows
// no redirect, fetches no image and takes no key from the environment. It
// learns a server's quirks from its errors, and is safe for concurrent use.
package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	// MaxReplyBytes leaves room for a text of the largest size that is checked,
	// with JSON escapes.
	MaxReplyBytes = 8 << 20
	maxErrorBytes = 64 << 10

	maxRetries = 2
	firstPause = 200 * time.Millisecond
	// longestPause bounds Retry-After for a caller with no deadline.
	longestPause = time.Minute
)

// Client calls one model.
type Client struct {
	endpoint Endpoint
	http     *http.Client
	slots    chan struct{}
	breakers breakers
	quirks   atomic.Uint32
}

// New returns a client for the endpoint. It makes no call.
func New(endpoint Endpoint) *Client {
	if endpoint.Concurrency <= 0 {
		endpoint.Concurrency = defaultConcurrency
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = endpoint.Concurrency
	return &Client{
		endpoint: endpoint,
		http: &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		slots:    make(chan struct{}, endpoint.Concurrency),
		breakers: breakers{byClass: map[class]*gobreaker.CircuitBreaker[Reply]{}},
	}
}

// Endpoint returns the client's settings.
func (c *Client) Endpoint() Endpoint { return c.endpoint }

// Post sends a chat completion body as it is, with the model's key, and returns
// the response whatever its status. It applies no cap, breaker, retry or size
// limit. The caller closes the body.
func (c *Client) Post(ctx context.Context, body []byte) (*http.Response, error) {
	address, err := url.Parse(c.endpoint.URL)
	if err != nil {
		return nil, &Error{Kind: Rejected, Message: "the model's url is not valid"}
	}
	if !strings.HasSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions") {
		address = address.JoinPath("chat", "completions")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, c.networkError(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if c.endpoint.Key != "" {
		request.Header.Set("Authorization", "Bearer "+string(c.endpoint.Key))
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.networkError(err)
	}
	return response, nil
}

// Complete returns the model's whole answer, or an *Error. An answer that is
// empty or cut short is an error. The reply's Usage is set even then.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	breaker := c.breakers.of(request.class())
	if breaker.State() == gobreaker.StateOpen {
		return Reply{}, errBreakerOpen
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return Reply{}, &Error{
			Kind: Abandoned, Message: fmt.Sprintf("timed out behind %d other calls; raise the model's concurrency", cap(c.slots)),
		}
	}
	reply, err := breaker.Execute(func() (Reply, error) { return c.persist(ctx, request) })
	if errors.Is(err, gobreaker.ErrOpenState) || errors.Is(err, gobreaker.ErrTooManyRequests) {
		return Reply{}, errBreakerOpen
	}
	return reply, err
}

// persist repeats a call while its error says that another try can succeed.
func (c *Client) persist(ctx context.Context, request Request) (Reply, error) {
	started := time.Now()
	known := quirk(c.quirks.Load())
	for retries := 0; ; {
		reply, failure := c.call(ctx, request, known)
		switch {
		case failure == nil:
			c.quirks.Or(uint32(known))
			return reply, nil
		case ctx.Err() != nil && failure.Kind != Refused:
			return reply, interrupted(ctx, started, request.class().fairWait)
		case failure.quirk&^known != 0:
			known |= failure.quirk
			continue
		case !failure.transient || retries == maxRetries:
			return reply, failure
		}
		if !pause(ctx, max(failure.retryAfter, firstPause<<retries)) {
			return reply, failure
		}
		retries++
	}
}

func (c *Client) call(ctx context.Context, request Request, known quirk) (Reply, *Error) {
	body, err := json.Marshal(request.body(c.endpoint, known))
	if err != nil {
		return Reply{}, &Error{Kind: Rejected, Message: "the request is not JSON: " + err.Error()}
	}
	response, err := c.Post(ctx, body)
	if failure, ok := errors.AsType[*Error](err); ok {
		return Reply{}, failure
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		// What arrives of an error's body is enough: the status has the rest.
		body, _ = io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		return Reply{}, c.hideKey(statusError(response.StatusCode, response.Header, body))
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	if err != nil {
		return Reply{}, c.networkError(err)
	}
	if len(body) > MaxReplyBytes {
		return Reply{}, &Error{Kind: BadReply, Message: fmt.Sprintf("the reply is over the limit of %d bytes", MaxReplyBytes)}
	}
	reply, failure := parseReply(body)
	return reply, c.hideKey(failure)
}

// networkError leaves out the URL, whose query may hold a credential.
func (c *Client) networkError(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return c.hideKey(&Error{Kind: Unavailable, Message: err.Error(), transient: true})
}

func (c *Client) hideKey(failure *Error) *Error {
	if failure != nil && c.endpoint.Key != "" {
		failure.Message = strings.ReplaceAll(failure.Message, string(c.endpoint.Key), hiddenKey)
	}
	return failure
}

func interrupted(ctx context.Context, started time.Time, fairWait time.Duration) *Error {
	if !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return &Error{Kind: Abandoned, Message: "the call was cancelled"}
	}
	waited := time.Since(started)
	failure := &Error{Kind: Unavailable, Message: fmt.Sprintf("timed out after %v", waited.Round(time.Millisecond))}
	if waited < fairWait {
		failure.Kind = Abandoned
	}
	return failure
}

// pause waits, unless that would outlast the deadline.
func pause(ctx context.Context, d time.Duration) bool {
	if deadline, ok := ctx.Deadline(); d > longestPause || ok && time.Until(deadline) <= d {
		return false
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
