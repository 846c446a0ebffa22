package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/grpc/health/grpc_health_v1"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/moderator/access"
)

func (s *server) readiness() error {
	if s.draining.Err() != nil {
		return errShuttingDown
	}
	return s.opts.Moderator.Catalog.Ready()
}

func (s *server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if err := s.readiness(); err != nil {
		// The cause may name a rule set.
		why := err.Error()
		if _, refused := s.identifyHTTP(r, access.AuditAll); errors.Is(err, catalog.ErrNotReady) &&
			cmp.Or(refused, s.opts.Certificates.CheckPeer(r.TLS)) != nil {
			why = "the rule sets are not all loaded; send an admin key to learn which"
		}
		http.Error(w, "not ready: "+why, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// closeWhenDraining ends each HTTP connection with an answer. Closing it while
// idle could cross a request, which the client could not safely repeat.
func (s *server) closeWhenDraining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// updateHealth brings gRPC's health service in step with /readyz. It leaves the other
// services serving: an unready server has to accept the rule sets that it waits for.
func (s *server) updateHealth() {
	checks := grpc_health_v1.HealthCheckResponse_SERVING
	if s.readiness() != nil {
		checks = grpc_health_v1.HealthCheckResponse_NOT_SERVING
	}
	s.health.SetServingStatus("", checks)
	s.health.SetServingStatus(moderatorv1.ModerationService_ServiceDesc.ServiceName, checks)
	s.health.SetServingStatus(moderatorv1.RuleSetService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	s.health.SetServingStatus(moderatorv1.UserService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	s.health.SetServingStatus(moderatorv1.AuditService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
}
