package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/runloft/runloft/internal/base/wait"
)

var errBroken = errors.New("the stream from Vercel broke off")

// vercelEvent is the state of a command, or a piece of its output.
type vercelEvent struct {
	Command struct {
		ID       string
		ExitCode *int
	}
	Stream string
	Data   json.RawMessage // text, unless Stream is "error"
}

// vercelLogs passes on each byte of a command's output once, though every connection brings it from the start.
type vercelLogs struct {
	writers  map[string]io.Writer // by stream, as is written
	written  map[string]int
	exitCode *int
}

func newVercelLogs(stdout, stderr io.Writer) *vercelLogs {
	return &vercelLogs{writers: map[string]io.Writer{"stdout": stdout, "stderr": stderr}, written: map[string]int{}}
}

// read takes in one connection.
func (l *vercelLogs) read(stream io.Reader) error {
	seen := map[string]int{}
	for lines := json.NewDecoder(stream); ; {
		var line json.RawMessage
		err := lines.Decode(&line)
		if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
			return fmt.Errorf("read the stream from Vercel: %w", err)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%w: %w", errBroken, err)
		}
		if err := l.take(line, seen); err != nil {
			return err
		}
	}
}

func (l *vercelLogs) take(line []byte, seen map[string]int) error {
	var event vercelEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return fmt.Errorf("read the stream from Vercel: %w", err)
	}
	if event.Command.ExitCode != nil {
		l.exitCode = event.Command.ExitCode
	}
	if event.Stream == "error" {
		var failure struct{ Message string }
		_ = json.Unmarshal(event.Data, &failure) // it has failed, whether or not it says why
		return fmt.Errorf("the stream from Vercel failed: %s", failure.Message)
	}
	writer := l.writers[event.Stream]
	if writer == nil {
		return nil
	}
	var text string
	if err := json.Unmarshal(event.Data, &text); err != nil {
		return fmt.Errorf("read the stream from Vercel: %w", err)
	}
	seen[event.Stream] += len(text)
	fresh := seen[event.Stream] - l.written[event.Stream]
	if fresh <= 0 {
		return nil
	}
	l.written[event.Stream] += fresh
	_, err := io.WriteString(writer, text[len(text)-fresh:])
	return err
}

// follow passes on a command's output, and returns its exit code. It connects again whenever the stream breaks,
// and waits longer each time that brings nothing new.
func (b *vercelBox) follow(ctx context.Context, running string, command Command) (int, error) {
	logs := newVercelLogs(command.Stdout, command.Stderr)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		before := maps.Clone(logs.written)
		stream, err := b.api.open(ctx, get(running+"/logs").expecting(jsonLines))
		if err != nil {
			return 0, err
		}
		err = logs.read(stream)
		stream.Close()
		if err == nil {
			break
		}
		if !errors.Is(err, errBroken) {
			return 0, err
		}
		if !maps.Equal(before, logs.written) {
			pause = firstPause
		}
		if err := wait.For(ctx, pause); err != nil {
			return 0, err
		}
	}
	var ended vercelEvent
	if err := b.api.call(ctx, get(running+"?wait=true"), &ended); err != nil {
		return 0, err
	}
	if ended.Command.ExitCode == nil {
		return 0, errors.New("the answer from Vercel has no exit code")
	}
	return *ended.Command.ExitCode, nil
}

// scriptFailure is one of our own scripts ending badly.
type scriptFailure struct {
	code   int
	stderr string
}

func (f scriptFailure) Error() string { return fmt.Sprintf("exit code %d: %s", f.code, f.stderr) }

// script returns the output of a short script of our own, which may be run more than once.
func (b *vercelBox) script(ctx context.Context, script string, args ...string) (string, error) {
	order := shellCommand(script, args...)
	order.Wait, order.Logs = true, true
	for attempt := 1; ; attempt++ {
		stream, err := b.api.open(ctx, post(b.session+"/cmd", order).expecting(jsonLines))
		if err != nil {
			return "", err
		}
		var stdout, stderr strings.Builder
		logs := newVercelLogs(&stdout, &stderr)
		err = logs.read(io.LimitReader(stream, maxAnswer))
		stream.Close()
		if err == nil && logs.exitCode == nil {
			err = errBroken
		}
		switch {
		case errors.Is(err, errBroken) && attempt < vercelAttempts:
		case err != nil:
			return "", err
		case *logs.exitCode != 0:
			return "", scriptFailure{code: *logs.exitCode, stderr: strings.TrimSpace(stderr.String())}
		default:
			return stdout.String(), nil
		}
	}
}
