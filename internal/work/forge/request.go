package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxAnswer  = 32 << 20 // bytes
	maxTries   = 4
	firstPause = 100 * time.Millisecond
	maxWait    = 2 * time.Minute // for rate limits, in all, for one request
)

var errTooLarge = fmt.Errorf("the host's answer is larger than %d MiB", maxAnswer>>20)

// request is one call of the API.
type request struct {
	method, url string
	body, into  any  // as JSON; either may be nil
	once        bool // to repeat it could do it twice
}

func (h *Host) get(ctx context.Context, url string, into any) error {
	return h.do(ctx, request{method: http.MethodGet, url: url, into: into})
}

// create posts what must not be sent again after a failure, since the host may have acted on it.
func (h *Host) create(ctx context.Context, url string, body, into any) error {
	return h.do(ctx, request{method: http.MethodPost, url: url, body: body, into: into, once: true})
}

func (h *Host) do(ctx context.Context, r request) error {
	_, err := h.exchange(ctx, r)
	return err
}

// exchange makes a request, and returns the header of its answer.
func (h *Host) exchange(ctx context.Context, r request) (http.Header, error) {
	got, err := h.persist(ctx, r)
	if err != nil {
		return nil, err
	}
	if got.status >= http.StatusMultipleChoices {
		return nil, h.explain(ctx, r, got)
	}
	if r.into != nil {
		if err := json.Unmarshal(got.body, r.into); err != nil {
			return nil, fmt.Errorf("the answer is not that of a %s API, so check the repository's host and url: %w", h.repo.Host, err)
		}
	}
	return got.header, nil
}

// persist sends a request until it has an answer that is neither a server's error nor a rate limit.
func (h *Host) persist(ctx context.Context, r request) (answer, error) {
	var (
		failures int
		waited   time.Duration
	)
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = firstPause, 3
	return backoff.Retry(ctx, func() (answer, error) {
		got, err := h.send(ctx, r)
		if err == nil {
			if wait, limited := got.rateLimit(); limited {
				if waited += wait; waited > maxWait {
					return got, backoff.Permanent(fmt.Errorf("%w; the rate limit lasts %s more, so try again then", h.refusal(got), wait))
				}
				return got, &backoff.RetryAfterError{Duration: wait}
			}
			if got.status < http.StatusInternalServerError {
				return got, nil
			}
			err = h.refusal(got)
		}
		if failures++; r.once || failures == maxTries || errors.Is(err, errTooLarge) {
			return got, backoff.Permanent(err)
		}
		return got, err
	}, backoff.WithBackOff(pauses))
}

func (h *Host) send(ctx context.Context, r request) (answer, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return answer{}, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, &body)
	if err != nil {
		return answer{}, err
	}
	req.Header.Set("Authorization", "Bearer "+h.token)
	req.Header.Set("User-Agent", "runloft")
	req.Header.Set("Accept", "application/json")
	if h.github {
		req.Header.Set("Accept", "application/vnd.github+json")
		req.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	}
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := h.client.Do(req)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	if len(data) > maxAnswer {
		return answer{}, errTooLarge
	}
	return answer{status: resp.StatusCode, header: resp.Header, body: data}, err
}

// explain turns an answer that is no success into an error that says what to do.
func (h *Host) explain(ctx context.Context, r request, got answer) error {
	refused, variable := h.refusal(got), h.repo.TokenEnv
	gone := got.status == http.StatusNotFound || got.status == http.StatusGone
	// Hosts answer alike for a missing issue and a hidden repository, and for a
	// transferred issue and a renamed repository.
	if (gone || got.status == http.StatusMovedPermanently) && strings.HasPrefix(r.url, h.root+"/") {
		if err := h.get(ctx, h.root, nil); err != nil {
			return err
		}
		return fmt.Errorf("%w: %w", ErrNotFound, refused)
	}
	switch {
	case gone:
		return fmt.Errorf("%w; check the repository's name, host and url, and that the token in $%s may see it", refused, variable)
	case got.status == http.StatusUnauthorized:
		return fmt.Errorf("%w; set $%s to a token that is valid on %s", refused, variable, h.repo.URL)
	case got.status == http.StatusForbidden:
		return fmt.Errorf("%w; the token in $%s must be able to read its account and the repository's checks, and to write contents, issues and pull requests", refused, variable)
	case got.status < http.StatusBadRequest:
		return fmt.Errorf("%w; it points to %q, so correct the repository's name or url", refused, got.header.Get("Location"))
	}
	return refused
}
