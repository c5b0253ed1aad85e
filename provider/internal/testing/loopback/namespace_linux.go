package loopback

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// namespace is a thread in a network namespace of its own. A socket or a process is in the namespace of the thread that makes it.
type namespace struct {
	calls chan func()
	file  *os.File
}

func newNamespace(t testing.TB) *namespace {
	ns := &namespace{calls: make(chan func())}
	go func() {
		runtime.LockOSThread() // it stays locked, so Go ends the thread with the goroutine
		for call := range ns.calls {
			call()
		}
	}()
	require.NoError(t, ns.do(func() (err error) {
		if err = syscall.Unshare(syscall.CLONE_NEWNET); err == nil {
			ns.file, err = os.Open("/proc/thread-self/ns/net")
		}
		return err
	}))
	t.Cleanup(func() {
		close(ns.calls)
		require.NoError(t, ns.file.Close())
	})
	return ns
}

func (ns *namespace) do(call func() error) error {
	result := make(chan error)
	ns.calls <- func() { result <- call() }
	return <-result
}

// startContained starts a command in namespaces of its own. It can reach this one through its file 3.
func (ns *namespace) startContained(command *exec.Cmd) error {
	command.ExtraFiles = []*os.File{ns.file}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Cloneflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWNET}
	return ns.do(command.Start)
}

// inNetworkOf makes a call in the network namespace of a process.
func inNetworkOf(pid int, call func() error) error {
	file, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	if err != nil {
		return err
	}
	defer file.Close()
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // it stays locked, so Go ends the thread with the goroutine
		err := unix.Setns(int(file.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			err = call()
		}
		result <- err
	}()
	return <-result
}

// peakMemory is the most bytes that a process, or any one of its descendants, has had resident.
func peakMemory(ended *os.ProcessState) int64 { return ended.SysUsage().(*syscall.Rusage).Maxrss << 10 }
