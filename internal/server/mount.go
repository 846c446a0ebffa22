package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/admission"
	"github.com/moderatord/moderatord/internal/server/auth"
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
	// Class is admission.Chat for calls that always ask a model. Their context
	// ends when the key is revoked, with the cause auth.ErrRevoked.
	Class admission.Class
	// Refuse, if set, writes refusals in the handler's own format.
	Refuse func(w http.ResponseWriter, httpStatus int, reason, message string)
	// Traced gives each request a span, for a handler that makes no RPC.
	Traced bool
}

func (s *server) protect(m Mount) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		timed := &deadlineWriter{ResponseWriter: w, timeout: s.opts.TransferTimeout}
		defer timed.extend()
		err := s.serveMount(m, timed, r)
		switch {
		case err == nil:
		case timed.started:
			// The client must not take half an answer for a whole one.
			panic(http.ErrAbortHandler)
		default:
			m.refuse(w, r, err)
		}
	})
}

// refuse answers at once, and then discards an upload that was refused for its size or for
// overload. Many clients read nothing until they have sent everything, and would see only
// a broken pipe. The server's ReadTimeout bounds the wait.
func (m Mount) refuse(w http.ResponseWriter, r *http.Request, err error) {
	const mostDiscarded = 8 * MaxRequestBytes
	httpStatus, reason, message := HTTPError(err)
	control := http.NewResponseController(w)
	discard := (reason == reasonRequestTooLarge || reason == reasonOverloaded) && r.ContentLength != 0 && control.EnableFullDuplex() == nil
	if discard {
		w.Header().Set("Connection", "close")
	}
	if m.Refuse != nil {
		setRefusalHeaders(w, httpStatus)
		// With no length, the client would wait for the answer's end, and we for its upload.
		refusal := bufferedResponse{ResponseWriter: w}
		m.Refuse(&refusal, httpStatus, reason, message)
		w.Header().Set("Content-Length", strconv.Itoa(refusal.body.Len()))
		w.WriteHeader(cmp.Or(refusal.status, httpStatus))
		_, _ = refusal.body.WriteTo(w)
	} else {
		writeError(w, err)
	}
	if discard && control.Flush() == nil {
		_, _ = io.CopyN(io.Discard, r.Body, mostDiscarded)
	}
}

type bufferedResponse struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (w *bufferedResponse) WriteHeader(httpStatus int)        { w.status = httpStatus }
func (w *bufferedResponse) Write(content []byte) (int, error) { return w.body.Write(content) }

func (s *server) serveMount(m Mount, w http.ResponseWriter, r *http.Request) (err error) {
	defer s.finish(m.Pattern, &err)
	if err := s.opts.Certificates.CheckPeer(r.TLS); err != nil {
		// Only a new handshake can bring a certificate.
		w.Header().Set("Connection", "close")
		return err
	}
	if m.Need == access.Public {
		r.Body = http.NoBody
		m.Handler.ServeHTTP(w, r)
		return nil
	}
	id, err := s.identifyHTTP(r, m.Need)
	if err != nil {
		return err
	}
	if err := id.Allow(); err != nil {
		return err
	}
	call, err := s.budget.Admit(m.Class)
	if err != nil {
		return err
	}
	defer call.Release()
	ctx := decision.WithCapacity(access.NewContext(r.Context(), id.Caller), call)
	body, err := readBody(ctx, r)
	if err == nil && len(body) > uncountedBytes {
		_, err = reserveItems(ctx, jsonItems(body))
	}
	if err != nil {
		return err
	}
	if m.Class == admission.Chat {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer id.OnRevoked(cancel)()
	}
	r = r.WithContext(ctx)
	r.Body, r.ContentLength = bufferedBody{bytes.NewReader(body), body}, int64(len(body))
	m.Handler.ServeHTTP(w, r)
	return nil
}

func (s *server) identifyHTTP(r *http.Request, need access.Permission) (auth.Identity, error) {
	authorization := r.Header["Authorization"]
	// Anthropic's clients send their key in a header of its own.
	if keys := r.Header["X-Api-Key"]; len(authorization) == 0 && len(keys) == 1 {
		authorization = []string{"Bearer " + keys[0]}
		r.Header["Authorization"] = authorization // for the twin's streams, which authenticate again
	}
	id, err := s.opts.Keys.Identify(authorization)
	return id, cmp.Or(err, id.May(need))
}

// readBody reserves a body's memory first or, if its size is not declared, as it arrives.
func readBody(ctx context.Context, r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxRequestBytes {
		return nil, requestTooLarge("the request", int(r.ContentLength), MaxRequestBytes)
	}
	if r.ContentLength >= 0 {
		if err := decision.Reserve(ctx, admission.Copies*int(r.ContentLength)); err != nil {
			return nil, err
		}
		body := make([]byte, r.ContentLength)
		_, err := io.ReadFull(r.Body, body)
		return body, bodyError(err)
	}
	body, err := io.ReadAll(io.LimitReader(reservingReader{ctx, r.Body}, MaxRequestBytes+1))
	if len(body) > MaxRequestBytes {
		return nil, requestTooLarge("the request so far", len(body), MaxRequestBytes)
	}
	return body, bodyError(err)
}

func bodyError(err error) error {
	switch {
	case err == nil || errors.Is(err, admission.ErrOverloaded):
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errTooSlow
	}
	return refuse(codes.InvalidArgument, reasonMalformedRequest, "the body could not be read to its end")
}

type reservingReader struct {
	ctx  context.Context
	from io.Reader
}

func (r reservingReader) Read(into []byte) (int, error) {
	n, err := r.from.Read(into)
	return n, cmp.Or(decision.Reserve(r.ctx, admission.Copies*n), err)
}

// bufferedBody is a request's body once it has been counted and read.
type bufferedBody struct {
	io.Reader
	content []byte
}

func (bufferedBody) Close() error { return nil }

// deadlineWriter gives up on a client that stops reading. The limit is on each
// write, since judges and watches make a whole response take long.
type deadlineWriter struct {
	http.ResponseWriter
	timeout time.Duration
	started bool
}

func (w *deadlineWriter) extend() {
	// It fails only on a closed connection, as the write then does.
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.timeout))
}

func (w *deadlineWriter) WriteHeader(httpStatus int) {
	if w.started {
		// grpc-gateway sets a status for a watch that ends before its first record.
		return
	}
	w.started = true
	w.ResponseWriter.WriteHeader(httpStatus)
}

func (w *deadlineWriter) Write(content []byte) (int, error) {
	w.started = true
	w.extend()
	return w.ResponseWriter.Write(content)
}

func (w *deadlineWriter) FlushError() error {
	w.started = true
	w.extend()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *deadlineWriter) Flush() { _ = w.FlushError() }

func (w *deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
