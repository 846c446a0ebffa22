package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

const (
	tryTimeout     = 15 * time.Second
	maxAnswerBytes = 64 << 10
)

// result is how one try went.
type result struct {
	outcome outcome
	// cause is made of fixed words and numbers. A URL holds the key, and an
	// answer or a transport's error may quote it.
	cause      string
	retryAfter time.Duration
}

var client = &http.Client{
	Timeout:       tryTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func try(ctx context.Context, t Target, m message) result {
	request, err := newRequest(ctx, t, m)
	if err != nil {
		return result{outcome: rejected, cause: "the URL or the secret is malformed"}
	}
	response, err := client.Do(request)
	if err != nil {
		return result{outcome: unavailable, cause: networkCause(err)}
	}
	defer response.Body.Close()
	// If the body is cut short, what arrived of it is enough.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	r := protocols[t.Kind].read(response.StatusCode, answer)
	r.retryAfter = retryAfter(response.Header.Get("Retry-After"))
	return r
}

func newRequest(ctx context.Context, t Target, m message) (*http.Request, error) {
	address, err := url.Parse(string(t.URL))
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"moderatord"}}
	body, err := protocols[t.Kind].prepare(t, m, address, header)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	return request, nil
}

func (p protocol) read(status int, answer []byte) result {
	r := result{outcome: rejected, cause: fmt.Sprintf("HTTP %d", status)}
	code := gjson.GetBytes(answer, p.codeField)
	coded := p.codeField != "" && code.Type == gjson.Number
	meaning, known := p.codes[code.Int()]
	if coded {
		r.cause += fmt.Sprintf(", %s %d", p.codeField, code.Int())
	}
	switch success := status/100 == 2; {
	case status/100 == 3:
		r.cause += "; redirects are not followed, so give the final URL"
	case coded && known && (success || meaning != delivered):
		r.outcome = meaning
	case status == http.StatusTooManyRequests:
		r.outcome = throttled
	case status == http.StatusRequestTimeout || status >= 500:
		r.outcome = unavailable
	case success && coded:
		r.outcome = p.unlisted
	case success && p.codeField == "":
		r.outcome = delivered
	case success:
		r.outcome, r.cause = unavailable, r.cause+" with no "+p.codeField+"; check the type and the URL"
	}
	return r
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

func networkCause(err error) string {
	if _, is := errors.AsType[*net.DNSError](err); is {
		return "the host name could not be resolved"
	}
	if _, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return "the server's certificate could not be verified"
	}
	if errno, is := errors.AsType[syscall.Errno](err); is {
		return errno.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return "no answer in time"
	}
	return "the connection failed"
}
