// Package llm is the one client for model servers, which speak OpenAI's API or Anthropic's.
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
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"
	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/async/wait"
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
	breakers sync.Map // by breakerKey
	quirks   atomic.Uint32
	// classNames has the labels that a classifier has given, by class number.
	classNames sync.Map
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
		slots: make(chan struct{}, endpoint.Concurrency),
	}
}

// Endpoint returns the client's settings.
func (c *Client) Endpoint() Endpoint { return c.endpoint }

// Post sends a body as it is to a path under the API's base, such as "chat/completions",
// with the model's key and any further headers. It returns the response whatever its
// status, and applies no cap, breaker, retry or size limit. The caller closes the body.
func (c *Client) Post(ctx context.Context, path string, body []byte, header http.Header) (*http.Response, error) {
	address, err := url.Parse(c.endpoint.URL)
	if err != nil {
		return nil, &Error{Kind: Rejected, Message: "the model's url is not valid"}
	}
	// Users often paste a whole endpoint where its base belongs.
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/"+c.endpoint.path())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, c.networkError(err)
	}
	if c.endpoint.API == Anthropic {
		request.Header.Set("Anthropic-Version", anthropicVersion)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	if key := string(c.endpoint.Key); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
		// Anthropic's SDKs have sent the key each way, and compatible servers take one or the other.
		if c.endpoint.API == Anthropic {
			request.Header.Set("X-Api-Key", key)
		}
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
	return c.do(ctx, request, func(known quirk) (Reply, *Error) {
		body, failure := request.body(c.endpoint, known)
		if failure != nil {
			return Reply{}, failure
		}
		root, failure := c.exchange(ctx, body)
		if failure != nil {
			return Reply{}, failure
		}
		return readReply(c.endpoint.API, root)
	})
}

// An attempt is one try at a call, given what is known of the server.
type attempt func(known quirk) (Reply, *Error)

// do makes a call within the model's concurrency, behind its circuit breaker.
func (c *Client) do(ctx context.Context, request Request, try attempt) (Reply, error) {
	breaker := c.breaker(request.breakerKey())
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
	reply, err := breaker.Execute(func() (Reply, error) { return c.retry(ctx, request, try) })
	if errors.Is(err, gobreaker.ErrOpenState) || errors.Is(err, gobreaker.ErrTooManyRequests) {
		return Reply{}, errBreakerOpen
	}
	return reply, err
}

// retry repeats a call while its error says that another try can succeed.
func (c *Client) retry(ctx context.Context, request Request, try attempt) (Reply, error) {
	started := time.Now()
	known := quirk(c.quirks.Load())
	for retries := 0; ; {
		reply, failure := try(known)
		switch {
		case failure == nil:
			c.quirks.Or(uint32(known))
			return reply, nil
		case ctx.Err() != nil && failure.Kind != Refused:
			return reply, interrupted(ctx, started, request.breakerKey().minWait)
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

// exchange posts a JSON body to the model's usual path, and returns the JSON of a successful response.
func (c *Client) exchange(ctx context.Context, request object) (root gjson.Result, _ *Error) {
	body, err := json.Marshal(request)
	if err != nil {
		return root, &Error{Kind: Rejected, Message: "the request is not JSON: " + err.Error()}
	}
	response, err := c.Post(ctx, c.endpoint.path(), body, nil)
	if failure, ok := errors.AsType[*Error](err); ok {
		return root, failure
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		// What arrives of an error's body is enough: the status has the rest.
		body, _ = io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		return root, c.hideKey(ReadError(response.StatusCode, response.Header, body))
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	switch {
	case err != nil:
		return root, c.networkError(err)
	case len(body) > MaxReplyBytes:
		return root, &Error{Kind: BadReply, Message: fmt.Sprintf("the reply is over the limit of %d bytes", MaxReplyBytes)}
	case !json.Valid(body):
		return root, &Error{Kind: BadReply, Message: "the reply is not JSON; the model's url should be the API's base, which often ends in /v1"}
	}
	return gjson.ParseBytes(body), c.hideKey(ReadError(response.StatusCode, response.Header, body))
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

func interrupted(ctx context.Context, started time.Time, minWait time.Duration) *Error {
	if !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return &Error{Kind: Abandoned, Message: "the call was cancelled"}
	}
	waited := time.Since(started)
	failure := &Error{Kind: Unavailable, Message: fmt.Sprintf("timed out after %v", waited.Round(time.Millisecond))}
	if waited < minWait {
		failure.Kind = Abandoned
	}
	return failure
}

// pause waits, unless that would outlast the deadline.
func pause(ctx context.Context, d time.Duration) bool {
	if deadline, ok := ctx.Deadline(); d > longestPause || ok && time.Until(deadline) <= d {
		return false
	}
	return wait.For(ctx, d)
}
