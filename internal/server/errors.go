package server

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server/admission"
	"github.com/moderatord/moderatord/internal/server/auth"
	"github.com/moderatord/moderatord/internal/store"
)

const errorDomain = "moderatord"

// ReasonInvalidRuleSet marks an error whose message lists a rule set's problems.
const ReasonInvalidRuleSet = "INVALID_RULE_SET"

// The other reasons of an ErrorInfo. Clients switch on them, so they never change.
const (
	reasonInvalidArgument    = "INVALID_ARGUMENT"
	reasonMalformedRequest   = "MALFORMED_REQUEST"
	reasonInvalidUTF8        = "INVALID_UTF8"
	reasonTextTooLarge       = "TEXT_TOO_LARGE"
	reasonRequestTooLarge    = "REQUEST_TOO_LARGE"
	reasonIDTooLong          = "ID_TOO_LONG"
	reasonNestingTooDeep     = "NESTING_TOO_DEEP"
	reasonInvalidPageToken   = "INVALID_PAGE_TOKEN"
	reasonRuleSetNotFound    = "RULE_SET_NOT_FOUND"
	reasonRecordNotFound     = "RECORD_NOT_FOUND"
	reasonNoSuchRoute        = "NO_SUCH_ROUTE"
	reasonStaleEtag          = "STALE_ETAG"
	reasonNoEarlierRevision  = "NO_EARLIER_REVISION"
	reasonNotReady           = "NOT_READY"
	reasonNoKey              = "KEY_MISSING"
	reasonUnknownKey         = "KEY_UNKNOWN"
	reasonRevoked            = "KEY_REVOKED"
	reasonNoCertificate      = "CLIENT_CERTIFICATE_MISSING"
	reasonRole               = "ROLE_NOT_ALLOWED"
	reasonRuleSetNotAllowed  = "RULE_SET_NOT_ALLOWED"
	reasonRateLimited        = "RATE_LIMITED"
	reasonOverloaded         = "OVERLOADED"
	reasonRequestTimeout     = "REQUEST_TIMEOUT"
	reasonHostNotAllowed     = "HOST_NOT_ALLOWED"
	reasonCrossSite          = "CROSS_SITE_REQUEST"
	reasonRuleSetUnavailable = "RULE_SET_UNAVAILABLE"
	reasonUnrecorded         = "DECISION_NOT_RECORDED"
	reasonStoreFull          = "STORE_FULL"
	reasonStoreUnavailable   = "STORE_UNAVAILABLE"
	reasonShuttingDown       = "SHUTTING_DOWN"
	reasonCanceled           = "CANCELED"
	reasonDeadlineExceeded   = "DEADLINE_EXCEEDED"
	reasonInternal           = "INTERNAL"
)

var (
	errInternal     = refuse(codes.Internal, reasonInternal, "the server failed on this call; its log has the cause")
	errShuttingDown = refuse(codes.Unavailable, reasonShuttingDown, "the server is shutting down; call again")
)

// knownErrors is searched in order. These errors never quote chat text.
var knownErrors = []struct {
	err    error
	code   codes.Code
	reason string
}{
	{auth.ErrNoKey, codes.Unauthenticated, reasonNoKey},
	{auth.ErrUnknownKey, codes.Unauthenticated, reasonUnknownKey},
	{auth.ErrRevoked, codes.Unauthenticated, reasonRevoked},
	{auth.ErrNoCertificate, codes.Unauthenticated, reasonNoCertificate},
	{access.ErrRole, codes.PermissionDenied, reasonRole},
	{access.ErrRuleSet, codes.PermissionDenied, reasonRuleSetNotAllowed},
	{auth.ErrRateLimited, codes.ResourceExhausted, reasonRateLimited},
	{admission.ErrOverloaded, codes.ResourceExhausted, reasonOverloaded},
	{audit.ErrUnrecorded, codes.Unavailable, reasonUnrecorded},
	{audit.ErrNotFound, codes.NotFound, reasonRecordNotFound},
	{audit.ErrPageToken, codes.InvalidArgument, reasonInvalidPageToken},
	{audit.ErrStatsQuery, codes.InvalidArgument, reasonInvalidArgument},
	{catalog.ErrNotFound, codes.NotFound, reasonRuleSetNotFound},
	{catalog.ErrStaleEtag, codes.Aborted, reasonStaleEtag},
	{catalog.ErrNoEarlierRevision, codes.FailedPrecondition, reasonNoEarlierRevision},
	{catalog.ErrWillNotCompile, codes.Unavailable, reasonRuleSetUnavailable},
	{catalog.ErrNotReady, codes.Unavailable, reasonNotReady},
	{store.ErrFull, codes.ResourceExhausted, reasonStoreFull},
	{context.Canceled, codes.Canceled, reasonCanceled},
	{context.DeadlineExceeded, codes.DeadlineExceeded, reasonDeadlineExceeded},
}

// refusal is an error of this package, worded for the caller.
type refusal struct {
	code     codes.Code
	reason   string
	message  string
	metadata map[string]string
}

func (r *refusal) Error() string { return r.message }

// over gives the refusal the size and the limit, for programs to read.
func (r *refusal) over(size, limit int) *refusal {
	r.metadata = map[string]string{"size": strconv.Itoa(size), "limit": strconv.Itoa(limit)}
	return r
}

// refuse writes numbers with thousands separators.
func refuse(code codes.Code, reason, format string, args ...any) *refusal {
	return &refusal{code: code, reason: reason, message: message.NewPrinter(language.English).Sprintf(format, args...)}
}

func invalidArgument(format string, args ...any) error {
	return refuse(codes.InvalidArgument, reasonInvalidArgument, format, args...)
}

// fromStore marks an error of a call that uses the store. Unless it turns out
// to be a known one, the store is at fault, and the call may be tried again.
func fromStore(err error) error { return storeError{err} }

type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// toStatus is the one place where errors become statuses, for gRPC and HTTP.
func toStatus(err error) *status.Status {
	if ready, ok := status.FromError(err); ok && len(ready.Details()) > 0 {
		return ready
	}
	r := classify(err)
	mapped := status.New(r.code, strings.ToValidUTF8(r.message, "\uFFFD"))
	detailed, err := mapped.WithDetails(&errdetails.ErrorInfo{Reason: r.reason, Domain: errorDomain, Metadata: r.metadata})
	if err != nil {
		return mapped
	}
	return detailed
}

func classify(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	if problems, ok := errors.AsType[ruleset.Problems](err); ok {
		return &refusal{code: codes.InvalidArgument, reason: ReasonInvalidRuleSet, message: "the rule set is refused:\n" + problems.Error()}
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			return &refusal{code: known.code, reason: known.reason, message: err.Error()}
		}
	}
	if _, ok := errors.AsType[storeError](err); ok {
		return refuse(codes.Unavailable, reasonStoreUnavailable, "the store could not be used: %s", err)
	}
	if foreign, ok := status.FromError(err); ok {
		return fromLibrary(foreign)
	}
	return errInternal
}

// fromLibrary gives a reason to a status that gRPC or grpc-gateway made.
func fromLibrary(s *status.Status) *refusal {
	reasons := map[codes.Code]string{
		codes.InvalidArgument:   reasonMalformedRequest,
		codes.ResourceExhausted: reasonRequestTooLarge,
		codes.NotFound:          reasonNoSuchRoute,
		codes.Unavailable:       reasonShuttingDown,
		codes.Canceled:          reasonCanceled,
		codes.DeadlineExceeded:  reasonDeadlineExceeded,
	}
	reason, ok := reasons[s.Code()]
	if !ok {
		reason = reasonInternal
	}
	return &refusal{code: s.Code(), reason: reason, message: s.Message()}
}
