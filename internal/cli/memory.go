package cli

import (
	"log/slog"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// memoryLimit returns GOMEMLIMIT, after setting it from the container's limit
// if it was unset. It returns zero if there is neither.
func memoryLimit(logger *slog.Logger) int64 {
	limit, err := memlimit.Set()
	if err != nil {
		logger.Debug("found no container memory limit", "error", err)
	}
	if limit == math.MaxInt64 {
		return 0
	}
	return limit
}
