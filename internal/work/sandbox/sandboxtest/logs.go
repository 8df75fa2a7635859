package sandboxtest

import (
	"context"
	"net/http"
	"sync"
	"unicode/utf8"
)

const ndjson = "application/x-ndjson"

type piece struct{ stream, text string }

// output is all that a command has printed.
type output struct {
	mu      sync.Mutex
	pieces  []piece
	wasCut  bool          // by the machine going down
	changed chan struct{} // closed and replaced at each change
}

func newOutput() *output { return &output{changed: make(chan struct{})} }

func (o *output) add(p piece) { o.change(func() { o.pieces = append(o.pieces, p) }) }
func (o *output) cut()        { o.change(func() { o.wasCut = true }) }

func (o *output) change(apply func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	apply()
	close(o.changed)
	o.changed = make(chan struct{})
}

func (o *output) since(n int) (pieces []piece, wasCut bool, changed <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.pieces[n:], o.wasCut, o.changed
}

// textWriter holds back the start of a character until the rest comes, since half of one cannot be put in JSON.
type textWriter struct {
	to     *output
	stream string
	held   []byte
}

func (w *textWriter) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	whole := len(w.held)
	for i := whole - 1; i >= max(0, len(w.held)-utf8.UTFMax); i-- {
		if !utf8.FullRune(w.held[i:]) {
			whole = i
		}
	}
	w.pass(whole)
	return len(p), nil
}

func (w *textWriter) flush() { w.pass(len(w.held)) }

func (w *textWriter) pass(n int) {
	if n > 0 {
		w.to.add(piece{w.stream, string(w.held[:n])})
		w.held = w.held[n:]
	}
}

// serveLogs sends the output from its start, on every connection.
func (c *command) serveLogs(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", ndjson)
	_ = http.NewResponseController(w).Flush()
	c.stream(r.Context(), w, true)
	return nil
}

// stream waits for the command's end, and reports whether it saw it. Meanwhile it sends the output, if logs is set.
func (c *command) stream(ctx context.Context, w http.ResponseWriter, logs bool) bool {
	for seen, ended := 0, false; ; {
		pieces, wasCut, changed := c.output.since(seen)
		if seen += len(pieces); logs {
			for _, p := range pieces {
				send(w, object{"stream": p.stream, "data": p.text})
			}
		}
		if wasCut {
			send(w, object{"stream": "error", "data": object{"code": errStopped.code, "message": errStopped.message}})
			return false
		}
		if ended {
			return true
		}
		select {
		case <-changed:
		case <-c.ended:
			ended = true
		case <-ctx.Done():
			return false
		}
	}
}
