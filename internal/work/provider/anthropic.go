package provider

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/stage"
	"github.com/runloft/runloft/internal/work/track"
	"github.com/runloft/runloft/queries"
)

const (
	maxTokens  = 32_000
	maxTries   = 6
	maxSilence = 5 * time.Minute // of a stream, which is pinged while the model thinks
	maxEvent   = 4 << 20
)

// Anthropic is the Messages API. Its SDK would add 16 modules for one request, and does not retry a stream that breaks.
type Anthropic struct {
	URL, Key, Model string
	Track           *track.Track
}

// ReadsFiles implements stage.Provider.
func (Anthropic) ReadsFiles() bool { return false }

// Ask implements stage.Provider, with one user message, no system prompt and no tools.
func (a Anthropic) Ask(ctx context.Context, q stage.Question) (string, error) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	body := jsonfile.Encode(struct {
		Model     string    `json:"model"`
		MaxTokens int       `json:"max_tokens"`
		Stream    bool      `json:"stream"`
		Messages  []message `json:"messages"`
	}{a.Model, maxTokens, true, []message{{"user", q.Text()}}})

	text, err := backoff.Retry(ctx, func() (string, error) { return a.send(ctx, body) },
		backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, pause time.Duration) {
			// If the ledger is away, the next write says so.
			_ = a.Track.Note(ctx, queries.LevelWarn, fmt.Sprintf("Trying again in %s: %s", pause.Round(100*time.Millisecond), firstLine(err)), nil)
		}))
	if _, paused := errors.AsType[*backoff.RetryAfterError](err); paused {
		return "", errors.New(firstLine(err))
	}
	return text, err
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// apiError is the body of a refusal, and of a stream's error event.
type apiError struct {
	Type, Message string
	Details       struct {
		ErrorCode string `json:"error_code"`
	}
}

func (e apiError) Error() string {
	return fmt.Sprintf("%s: %.500s", e.Type, strings.Join(strings.Fields(e.Message), " "))
}

func (a Anthropic) send(ctx context.Context, body []byte) (string, error) {
	sending, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	silence := time.AfterFunc(maxSilence, func() { stop(fmt.Errorf("the Anthropic API sent nothing for %s", maxSilence)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(sending, http.MethodPost, strings.TrimRight(a.URL, "/")+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return "", backoff.Permanent(err)
	}
	request.Header.Set("X-Api-Key", a.Key)
	request.Header.Set("Anthropic-Version", "2023-06-01")
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }} // the key would go along
	response, err := client.Do(request)
	if err != nil {
		return "", fmt.Errorf("reach the Anthropic API: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", refusalOf(response)
	}
	var r reply
	err = r.read(response.Body, func() { silence.Reset(maxSilence) })
	if failed := a.record(ctx, r); failed != nil {
		return "", backoff.Permanent(failed)
	}
	return r.text.String(), err
}

// refusalOf says whether to try again, and when. A spent budget is also a 429, but no pause mends it.
func refusalOf(response *http.Response) error {
	var body struct{ Error apiError }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxEvent)).Decode(&body) // a proxy's page leaves the status alone
	body.Error.Type = cmp.Or(body.Error.Type, http.StatusText(response.StatusCode))
	status := response.StatusCode
	err := fmt.Errorf("API Error: %d %w", status, body.Error)
	passes := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	if told, unsaid := strconv.ParseBool(response.Header.Get("X-Should-Retry")); unsaid == nil {
		passes = told
	}
	if !passes || body.Error.Details.ErrorCode == "enforced_spend_limit_reached" {
		return backoff.Permanent(err)
	}
	if seconds, unsaid := strconv.Atoi(response.Header.Get("Retry-After")); unsaid == nil {
		return errors.Join(err, backoff.RetryAfter(seconds))
	}
	return err
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// reply is as much of a stream as has come.
type reply struct {
	text  bytes.Buffer
	model string
	usage usage
}

// read passes over events of types that it does not know, as the API asks.
func (r *reply) read(stream io.Reader, heard func()) error {
	lines, stopReason := bufio.NewScanner(stream), ""
	for lines.Buffer(nil, maxEvent); lines.Scan(); heard() {
		var e struct {
			Type    string
			Error   apiError
			Usage   *usage
			Message struct {
				Model string
				Usage *usage
			}
			Delta struct {
				Text       string
				StopReason string `json:"stop_reason"`
			}
		}
		e.Usage, e.Message.Usage = &r.usage, &r.usage // each count replaces the one before
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); !ok || json.Unmarshal(data, &e) != nil {
			continue
		}
		r.text.WriteString(e.Delta.Text)
		r.model, stopReason = cmp.Or(e.Message.Model, r.model), cmp.Or(e.Delta.StopReason, stopReason)
		switch {
		case e.Type == "error" && (e.Error.Type == "overloaded_error" || e.Error.Type == "api_error" || e.Error.Type == "timeout_error"):
			return fmt.Errorf("API Error: %w", e.Error)
		case e.Type == "error":
			return backoff.Permanent(fmt.Errorf("API Error: %w", e.Error))
		case e.Type == "message_stop" && stopReason != "end_turn": // asking the same again would end the same
			return backoff.Permanent(journal.Failure{
				Mode: stage.BadAnswer, Why: fmt.Sprintf("The model did not finish its answer: its stop_reason is %q, with max_tokens at %d.", stopReason, maxTokens),
			})
		case e.Type == "message_stop":
			return nil
		}
	}
	return fmt.Errorf("the Anthropic API's stream broke off: %w", cmp.Or(lines.Err(), io.ErrUnexpectedEOF))
}

// record counts the tokens of a stream that broke too, since they are billed.
func (a Anthropic) record(ctx context.Context, r reply) error {
	if r.usage == (usage{}) {
		return nil
	}
	now := time.Now()
	response := session.Response{
		ID: uuid.NewString(), At: now, Model: cmp.Or(r.model, a.Model),
		Input: r.usage.Input, Output: r.usage.Output, CacheRead: r.usage.CacheRead, CacheWrite: r.usage.CacheWrite,
	}
	response.Scrub()
	return a.Track.Feed(context.WithoutCancel(ctx), session.Session{
		Agent: API, ID: a.Track.Session, Ending: session.Ending{AsOf: now}, Responses: []session.Response{response},
	})
}
