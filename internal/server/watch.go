package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/decision"
)

// WatchingHeader is the response header that says a watch is live: no record
// written after it is missed.
const WatchingHeader = "moderatord-watching"

func (s auditService) WatchRecords(
	request *moderatorv1.WatchRecordsRequest, stream grpc.ServerStreamingServer[moderatorv1.WatchRecordsResponse],
) error {
	filter, err := recordFilter(stream.Context(), request, nil)
	if err != nil {
		return err
	}
	watcher, err := s.log.Watch(stream.Context(), filter, request.GetResumeToken())
	if err != nil {
		return storeError{err}
	}
	if err := stream.SendHeader(metadata.Pairs(WatchingHeader, "true")); err != nil {
		return err
	}
	var records []decision.Record
	for stalled := false; ; {
		if request.GetCheckpoints() {
			checkpoint := &moderatorv1.Checkpoint{ResumeToken: watcher.Token(), StoreUnavailable: stalled}
			if err := stream.Send(&moderatorv1.WatchRecordsResponse{Checkpoint: checkpoint}); err != nil {
				return err
			}
		}
		records, stalled, err = watcher.Next(stream.Context())
		if err != nil {
			return storeError{err}
		}
		for _, record := range records {
			if err := stream.Send(&moderatorv1.WatchRecordsResponse{Record: recordToProto(record)}); err != nil {
				return err
			}
		}
	}
}

// serveWatch is WatchRecords over HTTP. grpc-gateway could serve it only through a gRPC connection.
func (s *server) serveWatch(w http.ResponseWriter, r *http.Request) {
	request := new(moderatorv1.WatchRecordsRequest)
	query, queryErr := url.ParseQuery(r.URL.RawQuery)
	if err := cmp.Or(queryErr, runtime.PopulateQueryParameters(request, query, utilities.NewDoubleArray(nil))); err != nil {
		writeError(w, refuse(codes.InvalidArgument, reasonMalformedRequest, "%v", err))
		return
	}
	lines := &httpWatch{w: w}
	err := s.runStream(r.Context(), moderatorv1.AuditService_WatchRecords_FullMethodName,
		func(ctx context.Context, _ context.CancelCauseFunc) error {
			lines.ctx = ctx
			return auditService{log: s.opts.Moderator.Audit}.WatchRecords(request, lines)
		})
	if lines.live {
		_ = lines.write("error", toStatus(err).Proto())
	} else {
		writeError(w, err)
	}
}

// httpWatch has the methods of a stream that WatchRecords uses, and writes a line of JSON for each response.
type httpWatch struct {
	grpc.ServerStream
	ctx  context.Context
	w    http.ResponseWriter
	live bool
}

func (h *httpWatch) Context() context.Context { return h.ctx }

func (h *httpWatch) SendHeader(metadata.MD) error {
	h.live = true
	h.w.Header().Set("Content-Type", "application/x-ndjson")
	return http.NewResponseController(h.w).Flush()
}

func (h *httpWatch) Send(response *moderatorv1.WatchRecordsResponse) error {
	if err := h.ctx.Err(); err != nil {
		return err // a revoked key gets no more of a backlog
	}
	return h.write("result", response)
}

func (h *httpWatch) write(key string, message proto.Message) error {
	body, err := JSON.Marshal(message)
	if err == nil {
		_, err = fmt.Fprintf(h.w, "{%q:%s}\n", key, body)
	}
	return cmp.Or(err, http.NewResponseController(h.w).Flush())
}
