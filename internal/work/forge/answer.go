package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// answer is a response, read to its end.
type answer struct {
	status int
	header http.Header
	body   []byte
}

// rateLimit reports whether the answer is a rate limit, and how long to wait.
func (a answer) rateLimit() (time.Duration, bool) {
	after, spent := a.header.Get("Retry-After"), a.header.Get("X-RateLimit-Remaining") == "0"
	limited := a.status == http.StatusTooManyRequests ||
		a.status == http.StatusForbidden && (after != "" || spent || strings.Contains(strings.ToLower(a.message()), "rate limit"))
	if !limited {
		return 0, false
	}
	now, err := http.ParseTime(a.header.Get("Date")) // the host's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	wait := time.Minute // what GitHub asks for when it names no time
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		wait = at.Sub(now)
	} else if reset, err := strconv.ParseInt(a.header.Get("X-RateLimit-Reset"), 10, 64); err == nil && spent {
		wait = time.Unix(reset, 0).Sub(now)
	}
	return min(max(wait, time.Second), 24*time.Hour).Round(time.Second), true
}

// message returns the reasons in an API's error, and nothing for any other body, such as a proxy's page.
func (a answer) message() string {
	var got struct {
		Message string `json:"message"`
		Errors  []struct {
			Message string `json:"message"`
			Code    string `json:"code"`
		} `json:"errors"`
	}
	_ = json.Unmarshal(a.body, &got) // errors has other shapes too, and what fits is still read
	reasons := []string{got.Message}
	for _, e := range got.Errors {
		if reason := cmp.Or(e.Message, e.Code); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return strings.TrimPrefix(strings.Join(reasons, ": "), ": ")
}

// refusal is an answer that is no success.
type refusal struct {
	status  int
	message string
}

func (h *Host) refusal(a answer) *refusal {
	message := cmp.Or(a.message(), http.StatusText(a.status))
	if h.token != "" {
		message = strings.ReplaceAll(message, h.token, "[token]") // Gitea quotes a token that it does not know
	}
	return &refusal{status: a.status, message: message}
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the host answered %d %.300q", r.status, r.message)
}

// refused reports whether the host answered with a status, and with words in its message.
func refused(err error, status int, words string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status && strings.Contains(strings.ToLower(r.message), words)
}
