package server

import (
	"context"
	"net/http"
	"strconv"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
)

var errNoSuchPath = refuse(codes.NotFound, reasonNoSuchRoute, "no such path; to check a text, POST it to /v1/check/input")

func writeRoutingError(
	_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, httpStatus int,
) {
	if httpStatus == http.StatusMethodNotAllowed {
		writeError(w, refuse(codes.Unimplemented, reasonNoSuchRoute, "this path does not take %s", r.Method))
	} else {
		writeError(w, errNoSuchPath)
	}
}

func writeTwinError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
	writeError(w, err)
}

// HTTPError gives an error's HTTP status, reason and message, for a mounted
// handler that has an error format of its own.
func HTTPError(err error) (httpStatus int, reason, message string) {
	mapped := toStatus(err)
	for _, detail := range mapped.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			reason = info.GetReason()
		}
	}
	switch {
	case reason == reasonRequestTooLarge:
		httpStatus = http.StatusRequestEntityTooLarge
	case reason == reasonRequestTimeout:
		httpStatus = http.StatusRequestTimeout
	case mapped.Code() == codes.Unimplemented:
		httpStatus = http.StatusMethodNotAllowed
	default:
		httpStatus = runtime.HTTPStatusFromCode(mapped.Code())
	}
	return httpStatus, reason, mapped.Message()
}

func setRefusalHeaders(w http.ResponseWriter, httpStatus int) {
	switch httpStatus {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
}

// writeError answers with a google.rpc.Status in JSON.
func writeError(w http.ResponseWriter, err error) {
	httpStatus, _, _ := HTTPError(err)
	body, _ := JSON.Marshal(toStatus(err).Proto()) // toStatus leaves only valid UTF-8
	setRefusalHeaders(w, httpStatus)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(httpStatus)
	_, _ = w.Write(body)
}
