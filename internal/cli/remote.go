package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

// callTimeout allows for compiling the largest rule set on a busy server.
const callTimeout = 3 * time.Minute

// remote holds the flags of the commands that talk to a server.
type remote struct {
	Server string `default:"127.0.0.1:50051" env:"MODERATORD_SERVER" placeholder:"HOST:PORT" help:"The server's gRPC address (default ${default})."`
	credentialFlags

	rules moderatorv1.RuleSetServiceClient
	audit moderatorv1.AuditServiceClient
	users moderatorv1.UserServiceClient
}

// AfterApply is called by kong before the command runs. The clients connect at their first call.
func (r *remote) AfterApply(ctx context.Context) error {
	if strings.HasPrefix(r.Server, "http://") || strings.HasPrefix(r.Server, "https://") {
		return errors.New("--server takes the gRPC address as HOST:PORT, such as 127.0.0.1:50051, not a URL")
	}
	options, err := r.dialOptions()
	if err != nil {
		return err
	}
	conn, err := grpc.NewClient(r.Server,
		append(options, grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)), grpc.WithUnaryInterceptor(r.call))...)
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	r.rules = moderatorv1.NewRuleSetServiceClient(conn)
	r.audit = moderatorv1.NewAuditServiceClient(conn)
	r.users = moderatorv1.NewUserServiceClient(conn)
	return nil
}

// explain words a gRPC error for a person.
func (r *remote) explain(err error) error {
	failure, fromGRPC := status.FromError(err)
	switch {
	case err == nil || !fromGRPC:
		return err
	case failure.Code() == codes.Unavailable && len(failure.Details()) == 0:
		return fmt.Errorf("no gRPC server answers at %s; start moderatord, or give its address with --server; "+
			"if it uses TLS, give --tls or --tls-ca (%s)", r.Server, failure.Message())
	case failure.Code() == codes.Unauthenticated:
		return fmt.Errorf("%s (see --key, --tls-cert and --tls-key)", failure.Message())
	}
	return serverError{failure}
}

// serverError prints as the server's message alone, and keeps its status.
type serverError struct{ failure *status.Status }

func (e serverError) Error() string              { return e.failure.Message() }
func (e serverError) GRPCStatus() *status.Status { return e.failure }

func (r *remote) call(
	ctx context.Context, method string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return r.explain(invoke(ctx, method, request, response, conn, options...))
}
