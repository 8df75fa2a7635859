package sandbox

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Vercel promises to kill only the process that it started. So a command is marked with a number, $1, as its limit on file locks:
// Linux ignores that limit, but shows it in /proc, and hands it down through setsid and env -i alike.
// The shell around it has that number and a 0, so that it escapes its own sweep, but not one from outside.
// $2 is the file that holds the command's input.
const (
	markScript = `mark() { ulimit -S -x "$1" 2>/dev/null || ulimit -S -w "$1"; }; ` // as bash and as dash name it

	// sweepScript kills the processes whose mark matches $1 until it has found none twice running, since one may fork and exit as it looks.
	sweepScript = `
		PATH=/usr/bin:/bin calm=
		rm -f "$2"
		until [ "$calm" = .. ]; do
			calm=$calm.
			for process in $(grep -ls "^Max file locks  *$1 " /proc/[0-9]*/limits | cut -d/ -f3); do
				grep -qs '^State:.[ZX]' "/proc/$process/status" && zombie=yes || zombie=
				kill -s KILL "$process" && [ -z "$zombie" ] && calm=
			done
		done`

	// runScript deletes the input before the command starts. The shell's own remarks are kept out of the command's stderr.
	runScript = markScript + `
		mark "${1}0"
		trap : HUP INT QUIT TERM
		exec 3>&2 2>/dev/null
		(
			exec 2>&3 3>&-
			if [ -e "$2" ]; then exec <"$2"; command -p rm "$2"; fi
			mark "$1"
			shift 2
			exec "$@"
		)
		code=$?` + sweepScript + `
		exit "$code"`
)

// vercelCommand asks for a program to be run.
type vercelCommand struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Cwd     string            `json:"cwd,omitempty"`
	Env     map[string]string `json:"env"`
	Sudo    bool              `json:"sudo"`
	Wait    bool              `json:"wait,omitempty"` // with Logs, the answer is a stream of all that it does
	Logs    bool              `json:"logs,omitempty"`
}

func shellCommand(script string, args ...string) vercelCommand {
	return vercelCommand{Command: "/bin/sh", Args: append([]string{"-c", script, "sh"}, args...), Env: map[string]string{}}
}

func (b *vercelBox) Run(ctx context.Context, command Command) (int, error) {
	return b.supervise(ctx, command, func(ctx context.Context) (int, error) {
		mark := strconv.FormatInt(1<<40+rand.Int64N(1<<40), 10)
		input := b.path("input-" + mark)
		var code int
		running, err := b.start(ctx, command, mark, input)
		if err == nil {
			code, err = b.follow(ctx, running, command)
		}
		if err == nil && 0 <= code && code < 128 { // runScript was not killed, so it has swept
			return code, nil
		}

		ctx, cancel := outlast(ctx)
		defer cancel()
		if running != "" {
			_ = b.api.call(ctx, post(running+"/kill", map[string]syscall.Signal{"signal": syscall.SIGKILL}), nil) // it may have ended
		}
		if _, failed := b.script(ctx, sweepScript+"; true", mark+"0*", input); failed != nil && !isDown(failed) {
			return 0, survivors{errors.Join(err, failed)}
		}
		return code, err
	})
}

// start returns the path of a running command in the API.
func (b *vercelBox) start(ctx context.Context, command Command, mark, input string) (string, error) {
	script := runScript
	if command.oneOutput() {
		script = "exec 2>&1; " + script // one stream keeps the order
	}
	order := shellCommand(script, append([]string{mark, input}, command.Args...)...)
	order.Cwd = b.path("work", Repo)
	for _, variable := range slices.Concat(boxEnv(b.path("work"), b.path("tmp")), command.Env) {
		name, value, _ := strings.Cut(variable, "=")
		order.Env[name] = value
	}

	// Abandoned halfway, these requests could take effect after the sweep.
	patient, cancel := outlast(ctx)
	defer cancel()
	if command.Stdin != "" {
		if err := b.upload(patient, input, strings.NewReader(command.Stdin)); err != nil {
			return "", err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	var started vercelEvent
	if err := b.api.call(patient, post(b.session+"/cmd", order).once(), &started); err != nil {
		return "", err
	}
	return b.session + "/cmd/" + url.PathEscape(started.Command.ID), nil
}
