package server

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/moderatord/moderatord/internal/access"
)

// Mount puts a handler on the HTTP port, behind the same checks as the API:
// certificate, key, role, rate limit, overload, size, slow clients and panics.
//
// The handler reads its caller with access.From(r.Context()), and hands it on
// in moderator.Request, which enforces the caller's rule sets.
type Mount struct {
	// Pattern is one of http.ServeMux. For all other paths write "/", with no method.
	Pattern string
	Handler http.Handler
	// Need must be set. A handler that is access.Public gets no caller and no body.
	Need access.Permission
	// Lane is where the calls are counted: access.Waiting for those that always
	// ask a model. Their context ends when the key is revoked, with the cause access.ErrRevoked.
	Lane access.Lane
	// Refuse, if set, writes refusals in the handler's own format.
	Refuse func(w http.ResponseWriter, httpStatus int, reason, message string)
	// Traced gives each request a span, for a handler that makes no RPC.
	Traced bool
}

func (s *server) guard(m Mount) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		patient := &patientWriter{ResponseWriter: w, timeout: s.opts.TransferTimeout}
		defer patient.extend()
		err := s.serveMount(m, patient, r)
		switch {
		case err == nil:
		case patient.started:
			// The client must not take half an answer for a whole one.
			panic(http.ErrAbortHandler)
		case m.Refuse != nil:
			httpStatus, reason, message := HTTPError(err)
			setRefusalHeaders(w, httpStatus)
			m.Refuse(w, httpStatus, reason, message)
		case classify(err).reason == reasonRequestTooLarge:
			refuseUpload(w, r, err)
		default:
			writeError(w, err)
		}
	})
}

// refuseUpload answers at once, and then throws away what is still coming.
// Python's clients read nothing until they have sent everything, and would see
// only a broken pipe. The server's ReadTimeout bounds the wait.
func refuseUpload(w http.ResponseWriter, r *http.Request, refusal error) {
	const mostDiscarded = 8 * MaxRequestBytes
	control := http.NewResponseController(w)
	duplex := control.EnableFullDuplex() == nil
	w.Header().Set("Connection", "close")
	writeError(w, refusal)
	if duplex && control.Flush() == nil {
		_, _ = io.CopyN(io.Discard, r.Body, mostDiscarded)
	}
}

func (s *server) serveMount(m Mount, w http.ResponseWriter, r *http.Request) (err error) {
	defer s.finish(m.Pattern, &err)
	if err := s.opts.Certificates.CheckPeer(r.TLS); err != nil {
		// Only a new handshake can bring a certificate.
		w.Header().Set("Connection", "close")
		return err
	}
	call := &access.Call{}
	r = r.WithContext(access.NewContext(r.Context(), call))
	if m.Need == access.Public {
		r.Body = http.NoBody
		m.Handler.ServeHTTP(w, r)
		return nil
	}
	call.Caller, err = s.httpCaller(r, m.Need)
	if err != nil {
		return err
	}
	if err := call.Caller.Spend(); err != nil {
		return err
	}
	if err := call.Enter(s.load, m.Lane); err != nil {
		return err
	}
	defer call.Leave()
	body, err := readBody(call, r)
	if err == nil && len(body) > uncountedBytes {
		_, err = holdItems(call, jsonItems(body))
	}
	if err != nil {
		return err
	}
	r.Body, r.ContentLength = bufferedBody{bytes.NewReader(body), body}, int64(len(body))
	if m.Lane == access.Waiting {
		ctx, cancel := context.WithCancelCause(r.Context())
		defer cancel(nil)
		defer call.Caller.OnRevoked(func() { cancel(access.ErrRevoked) })()
		r = r.WithContext(ctx)
	}
	m.Handler.ServeHTTP(w, r)
	return nil
}

func (s *server) httpCaller(r *http.Request, need access.Permission) (access.Caller, error) {
	caller, err := s.opts.Keys.Identify(r.Header["Authorization"])
	return caller, cmp.Or(err, caller.May(need))
}

func readBody(call *access.Call, r *http.Request) ([]byte, error) {
	if r.ContentLength < 0 {
		return readCounted(call, r.Body, MaxRequestBytes)
	}
	if r.ContentLength > MaxRequestBytes {
		return nil, requestTooLarge("the request", r.ContentLength, MaxRequestBytes)
	}
	if err := call.Hold(int(r.ContentLength)); err != nil {
		return nil, err
	}
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return nil, unreadable(err)
	}
	return body, nil
}

// bufferedBody is a request's body once it has been counted and read.
type bufferedBody struct {
	io.Reader
	content []byte
}

func (bufferedBody) Close() error { return nil }

// patientWriter gives up on a client that stops reading. The limit is on each
// write, since judges and watches make a whole response take long.
type patientWriter struct {
	http.ResponseWriter
	timeout time.Duration
	started bool
}

func (w *patientWriter) extend() {
	// It fails only on a closed connection, as the write then does.
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.timeout))
}

func (w *patientWriter) WriteHeader(httpStatus int) {
	if w.started {
		// The gateway sets a status for a watch that ends before its first record.
		return
	}
	w.started = true
	w.ResponseWriter.WriteHeader(httpStatus)
}

func (w *patientWriter) Write(content []byte) (int, error) {
	w.started = true
	w.extend()
	return w.ResponseWriter.Write(content)
}

func (w *patientWriter) FlushError() error {
	w.started = true
	w.extend()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *patientWriter) Flush() { _ = w.FlushError() }

func (w *patientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
