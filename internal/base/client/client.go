// Package client calls a Runloft server's API. Its operations are generated from openapi.yaml.
package client

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/fault"
)

const timeout = time.Minute

// Connect returns a client of the server that people reach at base.
func Connect(base, token string) (*Client, error) {
	if u, err := url.Parse(base); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("--server must be a URL, such as https://runloft.example.com")
	}
	if token = strings.TrimSpace(token); token == "" {
		return nil, errors.New("--server needs a token, in --token or RUNLOFT_TOKEN")
	}
	return NewClient(strings.TrimRight(base, "/")+"/api/v1",
		// A redirect would turn a write into a read, or take the token elsewhere.
		WithHTTPClient(&http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}),
		WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
			request.Header.Set("Authorization", "Bearer "+token)
			return nil
		}),
	)
}

// Read decodes the answer to an operation, and closes it. A refusal becomes the fault that it was on the server.
func Read[Body any](response *http.Response, err error) (body Body, _ error) {
	if err != nil {
		return body, fmt.Errorf("reach the server: %w", err)
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	var problem Problem
	if response.StatusCode < http.StatusMultipleChoices {
		if decoder.Decode(&body) == nil {
			return body, nil
		}
	} else if decoder.Decode(&problem) == nil && problem.Code != "" {
		return body, fault.Code(problem.Code).New("%s", problem.Detail)
	}
	return body, fmt.Errorf("%s answered %s, and not as Runloft does: check --server", response.Request.URL.Redacted(), response.Status)
}

// JSON is the content type of every body.
const JSON = "application/json"

// Pack returns a value as gzipped JSON, which passes a proxy's limit far more often, and what tells the server so.
func Pack[Body any](body Body) (io.Reader, RequestEditorFn) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(packer).Encode(body), packer.Close())
	return &packed, func(_ context.Context, request *http.Request) error {
		request.Header.Set("Content-Encoding", "gzip")
		return err
	}
}
