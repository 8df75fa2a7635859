package clitest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/runloft/runloft/internal/base/testenv"
	"github.com/runloft/runloft/internal/catalog/registry"
)

// Listener is a model that keeps what it is asked, and answers "Done." in each agent's API.
type Listener struct {
	URL      string
	mutex    sync.Mutex
	requests strings.Builder
}

// answers are the events of a stream, by the end of the request's path.
var answers = map[string][]string{
	"/messages": {
		`{"type":"message_start","message":{"id":"msg_1","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":9,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Done."}}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}`,
		`{"type":"message_stop"}`,
	},
	"/responses": {
		`{"type":"response.output_item.done","item":{"type":"message","role":"assistant","id":"m1","content":[{"type":"output_text","text":"Done."}]}}`,
		`{"type":"response.completed","response":{"id":"r1","usage":{"input_tokens":9,"output_tokens":2,"total_tokens":11}}}`,
	},
	"/chat/completions":      {`{"id":"c1","choices":[{"index":0,"delta":{"content":"Done."},"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":2}}`},
	":streamGenerateContent": {`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Done."}]}}],"usageMetadata":{"promptTokenCount":9,"candidatesTokenCount":2}}`},
}

// Listen starts a Listener on loopback.
func Listen(t testing.TB) *Listener {
	t.Helper()
	l := new(Listener)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for ending, events := range answers {
			if strings.HasSuffix(r.URL.Path, ending) {
				l.answer(w, r, events)
				return
			}
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	l.URL = server.URL
	return l
}

func (l *Listener) answer(w http.ResponseWriter, r *http.Request, events []string) {
	l.mutex.Lock()
	_, _ = io.Copy(&l.requests, r.Body)
	l.mutex.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if typed, ok := strings.CutPrefix(event, `{"type":"`); ok {
			fmt.Fprintf(w, "event: %s\n", typed[:strings.IndexByte(typed, '"')])
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// Heard returns the bodies of the requests since it was last called.
func (l *Listener) Heard() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	defer l.requests.Reset()
	return l.requests.String()
}

// Agent sets a real agent's CLI up in the shell's home, and returns a function that has it answer one prompt.
// It is never the one on PATH, which may be someone's own. Its proxy is the model, which refuses to reach any other host.
func (s *Shell) Agent(name string, model *Listener) (ask func()) {
	s.t.Helper()
	program := testenv.File(s.t, "RUNLOFT_TEST_CLAUDE")
	if name != "claude" {
		program = filepath.Join(testenv.File(s.t, "RUNLOFT_TEST_AGENTS"), name)
	}
	Write(s.t, s.Home, registry.Files{
		".codex/config.toml": fmt.Appendf(nil, "model = 'scripted'\nmodel_provider = 'own'\ncheck_for_update_on_startup = false\n"+
			"analytics.enabled = false\nmodel_providers.own = {name = 'own', base_url = '%s/v1', wire_api = 'responses', env_key = 'OPENAI_API_KEY'}\n", model.URL),
		".pi/agent/models.json": fmt.Appendf(nil, `{"providers": {"own": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "scripted"}]}}}`, model.URL),
		".gemini/settings.json": []byte(`{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`),
	})
	s.Env = append(s.Env, "HTTPS_PROXY="+model.URL, "NO_PROXY=127.0.0.1", "OPENAI_API_KEY=dummy", "PI_OFFLINE=1",
		"ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"GOOGLE_GEMINI_BASE_URL="+model.URL, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true")
	args := map[string][]string{
		"claude": {"-p"},
		"codex":  {"exec", "--dangerously-bypass-hook-trust"}, // a person would trust the hook in /hooks
		"pi":     {"--provider", "own", "--model", "scripted", "-p"},
		"gemini": {"-m", "gemini-2.5-pro", "-p"},
	}[name]
	return func() {
		s.t.Helper()
		s.Other("timeout", append(append([]string{"120", program}, args...), "Say that you are done.")...)
	}
}
