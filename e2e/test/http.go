package test

import (
	"crypto/tls"
	"io"
	"net/http"
	"strings"
)

// NewRequest makes a request with a JSON body, and with headers in pairs of name and value.
func NewRequest(method, url, body string, headers ...string) *http.Request {
	request := Must(http.NewRequest(method, url, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	return request
}

// Fetch sends a request on a new connection, with config if that is not nil. If no whole answer comes, it returns 0 and the cause.
func Fetch(config *tls.Config, request *http.Request) (status int, body string) {
	response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	whole, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(whole)
}

// StatusOf is Fetch for a plain GET, as a probe sends it.
func StatusOf(url string) int {
	status, _ := Fetch(nil, Must(http.NewRequest(http.MethodGet, url, nil)))
	return status
}
