package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// entryScript runs a command in the box. It first writes enteredMark to bwrap's own stderr, which tells bwrap's failure from the
// command's, and cannot be done if the worker died before --die-with-parent took hold. The command's stderr is file 3.
// The shell stays, because the first process of a namespace has orphans to reap, and ignores signals.
const (
	enteredMark = "entered the sandbox"
	entryScript = `echo ` + enteredMark + ` >&2 || exit; exec 2>/dev/null; (exec "$@" 2>&3 3>&-); exit`
)

// bwrap runs args, which lead to entryScript, as the first process of a new namespace.
// The kernel reports that one's end only after that of all the others, so nothing outlives the call.
func bwrap(ctx context.Context, program string, options, args []string, stdio *pipes) (int, error) {
	// The options hold the command's environment, so they go where ps does not show them.
	hidden, err := stdio.feed(strings.Join(options, "\x00") + "\x00")
	if err != nil {
		return 0, err
	}
	defer hidden.Close()
	info, infoWriter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer info.Close()

	var said opening
	outer := &exec.Cmd{
		Path: program, Args: append([]string{"bwrap", "--args", "4", "--info-fd", "5", "--"}, args...), Dir: "/", Env: []string{},
		Stdin: stdio.stdin, Stdout: stdio.stdout, Stderr: &said, ExtraFiles: []*os.File{stdio.stderr, hidden, infoWriter},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // Ctrl-C is the worker's to act on
	}
	// bwrap dies with the thread that started it, which another goroutine could otherwise take and end.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = outer.Start()
	infoWriter.Close()
	if err != nil {
		return 0, err
	}
	first := firstProcess(info, outer.Process)
	defer func() { _ = first.Release() }()
	defer context.AfterFunc(ctx, func() { _ = first.Kill() })()

	if err := outer.Wait(); outer.ProcessState == nil {
		return 0, err
	}
	complaint, _, entered := strings.Cut(said.text, enteredMark)
	if !entered || !outer.ProcessState.Exited() {
		return 0, errors.New(cmp.Or(strings.TrimSpace(complaint), "bwrap: "+outer.ProcessState.String()))
	}
	return outer.ProcessState.ExitCode(), nil
}

// firstProcess returns the first process in the box, or bwrap itself if that fails to make one.
func firstProcess(info *os.File, outer *os.Process) *os.Process {
	report := struct {
		PID int `json:"child-pid"`
	}{outer.Pid}
	_ = json.NewDecoder(info).Decode(&report)
	process, _ := os.FindProcess(report.PID) // it never fails on Unix
	return process
}

// opening keeps only the start of what is written, since a command can reach the relay's stderr.
type opening struct{ text string }

func (o *opening) Write(p []byte) (int, error) {
	const limit = 4096
	o.text += string(p[:min(len(p), limit-len(o.text))])
	return len(p), nil
}
