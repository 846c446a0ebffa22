package panics

import (
	"strings"
	"sync/atomic"
	"testing"
)

func TestGroupRaisesAPanicInItsWaiterWithoutItsValue(t *testing.T) {
	var group Group
	var finished atomic.Bool
	group.Go(func() { panic("13812345678") })
	group.Go(func() { finished.Store(true) })
	caught := Catch(group.Wait)
	if caught == nil || !finished.Load() || !strings.Contains(caught.Stack, "panics_test.go") ||
		strings.Contains(caught.Error(), "13812345678") {
		t.Errorf("finished = %v, caught = %v", finished.Load(), caught)
	}
}

func TestRuntimeErrorsKeepTheirMessage(t *testing.T) {
	caught := Catch(func() { _ = strings.Fields("")[1] })
	if caught == nil || !strings.Contains(caught.Cause, "index out of range") {
		t.Errorf("caught = %v", caught)
	}
}
