package fault

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func explode() error { panic(io.EOF) }

func TestAPanicBecomesAnErrorWithItsStack(t *testing.T) {
	var group Group
	group.Go(explode)
	err := fmt.Errorf("wrapped: %w", group.Wait())
	if !IsPanic(err) || !strings.Contains(err.Error(), "EOF") || !strings.Contains(err.Error(), "fault.explode") {
		t.Errorf("got %v", err)
	}
	if errors.Is(err, io.EOF) {
		t.Error("the panic passes for the error that was its value")
	}
}

func TestAGroupPrefersAPanicAndThenTheFirstError(t *testing.T) {
	var group Group
	for _, err := range []error{nil, io.EOF, io.ErrClosedPipe, nil} {
		group.Do(func() error { return err })
	}
	if err := group.Wait(); !errors.Is(err, io.EOF) || IsPanic(err) {
		t.Errorf("without a panic: %v", err)
	}
	group.Do(explode)
	group.Do(func() error { panic("a later one") })
	group.Do(func() error { return io.ErrClosedPipe })
	if err := group.Wait(); !IsPanic(err) || !strings.Contains(err.Error(), "fault.explode") {
		t.Errorf("with one: %v", err)
	}
}
