package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/server/admission"
)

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

func (w *deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
