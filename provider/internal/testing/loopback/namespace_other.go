//go:build !linux

package loopback

import (
	"errors"
	"os"
	"os/exec"
	"testing"
)

// namespace is here so that the tests compile on every system.
type namespace struct{}

func newNamespace(t testing.TB) *namespace {
	t.Skip("needs Linux")
	return nil
}

func (*namespace) do(func() error) error { return errors.ErrUnsupported }

func (*namespace) startContained(*exec.Cmd) error { return errors.ErrUnsupported }

func inNetworkOf(int, func() error) error { return errors.ErrUnsupported }

func peakMemory(*os.ProcessState) int64 { return 0 }
