package server

import (
	"cmp"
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
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server/admission"
	"github.com/moderatord/moderatord/internal/server/auth"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/users"
)

const errorDomain = "moderatord"

// ReasonInvalidRuleSet marks an error whose message lists a rule set's problems.
var ReasonInvalidRuleSet = i18n.DefineReason("INVALID_RULE_SET", "规则集有问题，已被拒绝。")

// ReasonRuleSetInUse marks a change that would break a rule set which extends this one.
var ReasonRuleSetInUse = i18n.DefineReason("RULE_SET_IN_USE", "还有规则集继承它，这次修改会破坏它们。")

// The other reasons of an ErrorInfo. Clients switch on them, so they never change.
var (
	reasonInvalidArgument    = i18n.DefineReason("INVALID_ARGUMENT", "请求的参数有误（{message}）。")
	reasonMalformedRequest   = i18n.DefineReason("MALFORMED_REQUEST", "请求的格式有误（{message}）。")
	reasonInvalidUTF8        = i18n.DefineReason("INVALID_UTF8", "请求里有不是 UTF-8 的文本。")
	reasonTextTooLarge       = i18n.DefineReason("TEXT_TOO_LARGE", "文本有 {size} 字节，上限是 {limit}。")
	reasonRequestTooLarge    = i18n.DefineReason("REQUEST_TOO_LARGE", "请求太大，请缩小后重试。")
	reasonIDTooLong          = i18n.DefineReason("ID_TOO_LONG", "名称或 ID 有 {size} 字节，上限是 {limit}。")
	reasonNestingTooDeep     = i18n.DefineReason("NESTING_TOO_DEEP", "参数嵌套了 {size} 层，上限是 {limit}。")
	reasonInvalidPageToken   = i18n.DefineReason("INVALID_PAGE_TOKEN", "翻页的位置已失效，请回到第一页。")
	reasonRuleSetNotFound    = i18n.DefineReason("RULE_SET_NOT_FOUND", "找不到这个规则集或版本。")
	reasonRecordNotFound     = i18n.DefineReason("RECORD_NOT_FOUND", "没有这条记录，或它已不再保留。")
	reasonNoSuchRoute        = i18n.DefineReason("NO_SUCH_ROUTE", "服务器没有这个接口，请刷新页面。")
	reasonStaleEtag          = i18n.DefineReason("STALE_ETAG", "别人刚修改了这个规则集，因此没有执行。")
	reasonNoEarlierRevision  = i18n.DefineReason("NO_EARLIER_REVISION", "这个规则集没有更早的版本。")
	reasonNotReady           = i18n.DefineReason("NOT_READY", "服务器尚未就绪，请稍后重试。")
	reasonNoKey              = i18n.DefineReason("KEY_MISSING", "请先输入密钥。")
	reasonUnknownKey         = i18n.DefineReason("KEY_UNKNOWN", "服务器不认识这个密钥。")
	reasonRevoked            = i18n.DefineReason("KEY_REVOKED", "这个密钥已被撤销。")
	reasonNoCertificate      = i18n.DefineReason("CLIENT_CERTIFICATE_MISSING", "需要客户端证书。")
	reasonRole               = i18n.DefineReason("ROLE_NOT_ALLOWED", "你的密钥的角色不能执行此操作。")
	reasonRuleSetNotAllowed  = i18n.DefineReason("RULE_SET_NOT_ALLOWED", "你的密钥不能使用这个规则集。")
	reasonRateLimited        = i18n.DefineReason("RATE_LIMITED", "这个密钥的请求过于频繁，请稍后重试。")
	reasonOverloaded         = i18n.DefineReason("OVERLOADED", "服务器繁忙，请稍后重试。")
	reasonRequestTimeout     = i18n.DefineReason("REQUEST_TIMEOUT", "请求没有及时送达，请重试。")
	reasonHostNotAllowed     = i18n.DefineReason("HOST_NOT_ALLOWED", "服务器没有设置密钥，只能通过本机地址访问。")
	reasonCrossSite          = i18n.DefineReason("CROSS_SITE_REQUEST", "服务器没有设置密钥，不接受其他网站发来的请求。")
	reasonRuleSetUnavailable = i18n.DefineReason("RULE_SET_UNAVAILABLE", "这个规则集在当前副本上无法使用，原因见服务器日志。")
	reasonUnrecorded         = i18n.DefineReason("DECISION_NOT_RECORDED", "判定结果无法记录，请稍后重试。")
	reasonStoreFull          = i18n.DefineReason("STORE_FULL", "存储已满。")
	reasonStoreUnavailable   = i18n.DefineReason("STORE_UNAVAILABLE", "存储暂时不可用，请稍后重试。")
	reasonShuttingDown       = i18n.DefineReason("SHUTTING_DOWN", "服务器正在关闭，请重试。")
	reasonCanceled           = i18n.DefineReason("CANCELED", "请求已取消。")
	reasonDeadlineExceeded   = i18n.DefineReason("DEADLINE_EXCEEDED", "请求超时，请重试。")
	reasonInternal           = i18n.DefineReason("INTERNAL", "服务器处理出错，原因见服务器日志。")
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
	{catalog.ErrInUse, codes.FailedPrecondition, ReasonRuleSetInUse},
	{catalog.ErrBaseNotAllowed, codes.PermissionDenied, reasonRuleSetNotAllowed},
	{catalog.ErrStaleEtag, codes.Aborted, reasonStaleEtag},
	{catalog.ErrNoEarlierRevision, codes.FailedPrecondition, reasonNoEarlierRevision},
	{catalog.ErrWillNotCompile, codes.Unavailable, reasonRuleSetUnavailable},
	{catalog.ErrNotReady, codes.Unavailable, reasonNotReady},
	{users.ErrNotLoaded, codes.Unavailable, reasonNotReady},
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

// A storeError is that of a call that uses the store. Unless it turns out
// to be a known one, the store is at fault, and the call may be tried again.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// toStatus is the one place where errors become statuses, for gRPC and HTTP.
func toStatus(err error) *status.Status {
	if ready, ok := status.FromError(err); err == nil || ok && len(ready.Details()) > 0 {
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
		// gRPC clients bound a status's size, so only the first problem is given twice.
		return &refusal{
			code: codes.InvalidArgument, reason: ReasonInvalidRuleSet, message: "the rule set is refused:\n" + problems.Error(),
			metadata: problems[0].Text().Metadata(),
		}
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			return &refusal{code: known.code, reason: known.reason, message: err.Error(), metadata: i18n.Of(err).Metadata()}
		}
	}
	if _, ok := errors.AsType[storeError](err); ok {
		return refuse(codes.Unavailable, reasonStoreUnavailable, "the store could not be used: %s", err)
	}
	if foreign, ok := status.FromError(err); ok {
		return &refusal{code: foreign.Code(), reason: cmp.Or(libraryReasons[foreign.Code()], reasonInternal), message: foreign.Message()}
	}
	return errInternal
}

// libraryReasons are for the statuses that gRPC and grpc-gateway make.
var libraryReasons = map[codes.Code]string{
	codes.InvalidArgument:   reasonMalformedRequest,
	codes.ResourceExhausted: reasonRequestTooLarge,
	codes.NotFound:          reasonNoSuchRoute,
	codes.Unavailable:       reasonShuttingDown,
	codes.Canceled:          reasonCanceled,
	codes.DeadlineExceeded:  reasonDeadlineExceeded,
}
