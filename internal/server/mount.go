package server

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/admission"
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
	// Class is admission.Chat for calls that always ask a model. Unless it is Fast,
	// the context ends when the key is revoked, with the cause auth.ErrRevoked.
	Class admission.Class
	// Refuse, if set, writes refusals in the handler's own format. It must set Content-Length,
	// or a client would wait for the answer's end while we wait for its upload.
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
		m.Refuse(w, httpStatus, reason, message)
	} else {
		writeError(w, err)
	}
	if discard && control.Flush() == nil {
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
		items, _ := measureJSON(body)
		_, err = reserveItems(ctx, items)
	}
	if err != nil {
		return err
	}
	if m.Class != admission.Fast {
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
