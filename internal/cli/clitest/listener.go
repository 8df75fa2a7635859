package clitest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/runloft/runloft/internal/catalog/registry"
)

// Listener is a model that speaks each agent's API, and keeps what it is asked.
type Listener struct {
	URL      string
	mutex    sync.Mutex
	script   Script
	requests strings.Builder
	count    int
}

// Script is what a Listener does with a prompt.
type Script struct {
	Shell  string // a command that it first has the agent run
	Answer string // by default "Done."
	Fail   bool   // it answers with status 400
	// Choose, if it is set, gives the script for each request, from all that its user has said. Only the Anthropic API has it.
	Choose func(prompt string) Script
}

// dialect is an API. Its events stand for a text by TEXT, for a command by SHELL, and for a tool's arguments, as a string, by ARGUMENTS.
type dialect struct {
	answer, call []string
	arguments    string
	result       string // is in a request once the tool has run
}

const anthropicStart = `{"type":"message_start","message":{"id":"msg_SERIAL","type":"message","role":"assistant","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":9000,"output_tokens":1}}}`

const openAIEnd = `{"type":"response.completed","response":{"id":"r_SERIAL","usage":{"input_tokens":9000,"output_tokens":2,"total_tokens":9002}}}`

// dialects are known by the end of a request's path.
var dialects = map[string]dialect{
	"/messages": {
		answer: []string{
			anthropicStart,
			`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":TEXT}}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}`,
			`{"type":"message_stop"}`,
		},
		call: []string{
			anthropicStart,
			`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"toolu_SERIAL","name":"Bash","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":ARGUMENTS}}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}`,
			`{"type":"message_stop"}`,
		},
		arguments: `{"command":%s}`, result: `"tool_result"`,
	},
	"/responses": {
		answer:    []string{`{"type":"response.output_item.done","item":{"type":"message","role":"assistant","id":"m_SERIAL","content":[{"type":"output_text","text":TEXT}]}}`, openAIEnd},
		call:      []string{`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"call_SERIAL","name":"exec_command","arguments":ARGUMENTS}}`, openAIEnd},
		arguments: `{"cmd":%s,"login":false}`, result: `"function_call_output"`,
	},
	"/chat/completions": {
		answer: []string{`{"id":"c_SERIAL","choices":[{"index":0,"delta":{"content":TEXT},"finish_reason":"stop"}],"usage":{"prompt_tokens":9000,"completion_tokens":2}}`},
		call: []string{`{"id":"c_SERIAL","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_SERIAL","type":"function",` +
			`"function":{"name":"bash","arguments":ARGUMENTS}}]},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":9000,"completion_tokens":2}}`},
		arguments: `{"command":%s}`, result: `"role":"tool"`,
	},
	":streamGenerateContent": {
		answer: []string{`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":TEXT}]}}],"usageMetadata":{"promptTokenCount":9000,"candidatesTokenCount":2}}`},
		call: []string{`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"functionCall":{"name":"run_shell_command","args":{"command":SHELL}}}]}}],` +
			`"usageMetadata":{"promptTokenCount":9000,"candidatesTokenCount":2}}`},
		arguments: `%s`, result: `"functionResponse"`,
	},
}

// Listen starts a Listener on loopback.
func Listen(t testing.TB) *Listener {
	t.Helper()
	l := new(Listener)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for ending, d := range dialects {
			if strings.HasSuffix(r.URL.Path, ending) {
				l.answer(w, r, d)
				return
			}
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	l.URL = server.URL
	return l
}

// Follow sets what the model does from now on.
func (l *Listener) Follow(script Script) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.script = script
}

func (l *Listener) answer(w http.ResponseWriter, r *http.Request, d dialect) {
	request, _ := io.ReadAll(r.Body) // the agent may have been killed
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.requests.Write(request)
	l.count++
	script := l.script
	if script.Choose != nil {
		script = script.Choose(promptIn(request))
	}
	if script.Fail {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintln(w, `{"type":"error","error":{"type":"invalid_request_error","code":400,"message":"the model refuses"}}`)
		return
	}
	events := d.answer
	if script.Shell != "" && !strings.Contains(string(request), d.result) {
		events = d.call
	}
	filled := strings.NewReplacer("TEXT", quoted(cmp.Or(script.Answer, "Done.")), "SHELL", quoted(script.Shell),
		"ARGUMENTS", quoted(fmt.Sprintf(d.arguments, quoted(script.Shell))), "SERIAL", fmt.Sprintf("%024d", l.count))
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if typed, ok := strings.CutPrefix(event, `{"type":"`); ok {
			fmt.Fprintf(w, "event: %s\n", typed[:strings.IndexByte(typed, '"')])
		}
		fmt.Fprintf(w, "data: %s\n\n", filled.Replace(event))
	}
}

func promptIn(request []byte) string {
	var body struct {
		Messages []struct{ Content json.RawMessage }
	}
	_ = json.Unmarshal(request, &body) // another API's has none
	var texts []string
	for _, message := range body.Messages {
		blocks := make([]struct{ Text string }, 1)
		if json.Unmarshal(message.Content, &blocks[0].Text) != nil {
			_ = json.Unmarshal(message.Content, &blocks)
		}
		for _, block := range blocks {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Heard returns the bodies of the requests since it was last called.
func (l *Listener) Heard() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	defer l.requests.Reset()
	return l.requests.String()
}

// Settings returns the files of a home folder that point the agents at the model.
func (l *Listener) Settings() registry.Files {
	return registry.Files{
		".codex/config.toml": fmt.Appendf(nil, "model = 'scripted'\nmodel_provider = 'own'\ncheck_for_update_on_startup = false\n"+
			"analytics.enabled = false\nmodel_providers.own = {name = 'own', base_url = '%s/v1', wire_api = 'responses', env_key = 'OPENAI_API_KEY'}\n", l.URL),
		".pi/agent/models.json": fmt.Appendf(nil, `{"providers": {"own": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "scripted"}]}}}`, l.URL),
		".gemini/settings.json": []byte(`{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`),
	}
}

// Env returns the variables that go with Settings.
func (l *Listener) Env() []string {
	return []string{"OPENAI_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + l.URL, "ANTHROPIC_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + l.URL, "GEMINI_API_KEY=dummy"}
}
