package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/wait"
)

const (
	vercelAttempts = 5
	firstPause     = 200 * time.Millisecond
	longestPause   = 30 * time.Second
	maxAnswer      = 32 << 20 // of one that is held in memory
	jsonLines      = "application/x-ndjson"
)

// vercelAPI makes requests for one team.
type vercelAPI struct{ url, token, team string }

type vercelRequest struct {
	method, path string
	header       http.Header
	body         []byte
	answerType   string // if it is not JSON
	unrepeatable bool
}

func get(path string) vercelRequest { return vercelRequest{method: http.MethodGet, path: path} }

func post(path string, value any) vercelRequest {
	r := vercelRequest{method: http.MethodPost, path: path}
	if value != nil {
		r.body, _ = json.Marshal(value) // ours hold nothing that it refuses
	}
	return r
}

// once marks a request that must not take effect twice, so that it is repeated only if Vercel turned it away.
func (r vercelRequest) once() vercelRequest {
	r.unrepeatable = true
	return r
}

// expecting marks a request whose answer is not decoded whole, so that only its content type tells it from a gateway's page.
func (r vercelRequest) expecting(contentType string) vercelRequest {
	r.answerType = contentType
	return r
}

// vercelError is an answer other than the one asked for.
type vercelError struct {
	status        int
	code, message string
	retryAfter    time.Duration
}

func (e vercelError) Error() string {
	return fmt.Sprintf("Vercel answered %d: %s", e.status, e.message)
}

func hasStatus(err error, statuses ...int) bool {
	answer, ok := errors.AsType[vercelError](err)
	return ok && slices.Contains(statuses, answer.status)
}

// isDown reports whether an error says that the virtual machine has stopped, is stopping, or has been deleted.
func isDown(err error) bool {
	answer, _ := errors.AsType[vercelError](err)
	return answer.code == "sandbox_stopping" || hasStatus(err, http.StatusGone, http.StatusNotFound)
}

// call makes a request, and decodes the answer into result unless that is nil.
func (a vercelAPI) call(ctx context.Context, r vercelRequest, result any) error {
	body, err := a.open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	if result == nil {
		return nil
	}
	if err := json.NewDecoder(io.LimitReader(body, maxAnswer)).Decode(result); err != nil {
		return fmt.Errorf("read the answer from Vercel: %w", err)
	}
	return nil
}

// open returns the body of a successful answer. It tries again after a rate limit, a server's error or a failed connection.
func (a vercelAPI) open(ctx context.Context, r vercelRequest) (io.ReadCloser, error) {
	for attempt := 1; ; attempt++ {
		body, err := a.send(ctx, r)
		if err == nil {
			return body, nil
		}
		answer, answered := errors.AsType[vercelError](err)
		passing := answer.status == http.StatusTooManyRequests || !r.unrepeatable && (!answered || answer.status >= http.StatusInternalServerError)
		if !passing || attempt == vercelAttempts || answer.retryAfter > longestPause {
			return nil, err
		}
		if err := wait.For(ctx, max(answer.retryAfter, firstPause<<(attempt-1))); err != nil {
			return nil, err
		}
	}
}

func (a vercelAPI) send(ctx context.Context, r vercelRequest) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, r.method, a.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	query := request.URL.Query()
	query.Set("teamId", a.team)
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, r.header)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, readError(response)
	}
	if got := response.Header.Get("Content-Type"); !strings.HasPrefix(got, r.answerType) {
		response.Body.Close()
		return nil, vercelError{status: response.StatusCode, message: fmt.Sprintf("the content type is %q, not %s", got, r.answerType)}
	}
	return response.Body, nil
}

func readError(response *http.Response) vercelError {
	var failure struct {
		Error struct{ Code, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&failure) // a gateway's answer is not JSON
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return vercelError{
		status: response.StatusCode, code: failure.Error.Code, message: cmp.Or(failure.Error.Message, http.StatusText(response.StatusCode)),
		retryAfter: time.Duration(seconds) * time.Second,
	}
}

// outlast returns a context for what has to be finished even though ctx has ended.
func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
}
