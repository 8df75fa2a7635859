package hook_test

import (
	"strings"
	"testing"
)

const ourCommand = `"'/opt/runloft' hook >/dev/null 2>&1 || cat >/dev/null # runloft"`

// layouts are settings files as people keep them.
var layouts = map[string]string{
	"empty object":    "{}\n",
	"one line":        `{"z":1e3,"a":"\u00e9<"}`,
	"spaced line":     `{ "hooks": { "SessionEnd": [ {"hooks": []} ] } }`,
	"tabs":            "{\n\t\"theme\": \"dark\"\n}",
	"Windows":         "\ufeff{\r\n    \"theme\": \"dark\" // mine\r\n}\r\n",
	"trailing commas": "{\n  \"hooks\": {\n    \"SessionEnd\": [{},],\n  },\n}\n",
	"only comments":   "// top\n{\n  \"hooks\": {\n    // none yet\n  }\n} // end",
	"repeated key":    `{"hooks":{"a":[]},"hooks":{"b":[]}}`,
	"their own call":  `{"hooks":{"SessionEnd":[{"hooks":[{"command":"runloft hook"}]}]}}`,
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	t.Parallel()
	for name, text := range layouts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent, file := geminiWith(t, text)
			install(t, agent, program)
			got := read(t, file)
			if strings.Count(got, ourCommand) != 2 {
				t.Errorf("want the command on two events:\n%s", got)
			}
			if strings.Contains(text, "\r\n") && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
				t.Errorf("mixed line endings: %q", got)
			}
			uninstall(t, agent)
			wantText(t, file, text)
		})
	}
}

func TestInstallFollowsTheLayout(t *testing.T) {
	t.Parallel()
	agent, file := geminiWith(t, `{
	"hooks": {
		"SessionEnd": [
			{"hooks": [{"command": "say bye"}]} // mine
		]
	},
	"theme": "dark"
}`)
	install(t, agent, program)
	ours := `{
				"hooks": [
					{
						"type": "command",
						"command": ` + ourCommand + `,
						"timeout": 3000
					}
				]
			}`
	wantText(t, file, `{
	"hooks": {
		"SessionEnd": [
			{"hooks": [{"command": "say bye"}]}, // mine
			`+ours+`
		],
		"AfterAgent": [
			`+ours+`
		],
		"SessionStart": [
			`+strings.Replace(ours, "hook >/dev/null 2>&1", "hook start gemini 2>/dev/null", 1)+`
		]
	},
	"theme": "dark"
}`)
}

func TestUninstallKeepsWhatWasPutBesideOurEntry(t *testing.T) {
	t.Parallel()
	ours := `{"command":` + ourCommand + `}`
	for before, after := range map[string]string{
		`{"hooks":{"A":[{"hooks":[` + ours + `,{"command":"x"}]}]}}`: `{"hooks":{"A":[{"hooks":[{"command":"x"}]}]}}`,
		`{"hooks":{"A":[{"hooks":[` + ours + `]}],"B":[]},"c":1}`:    `{"hooks":{"B":[]},"c":1}`,
		"{\"hooks\":{\"A\":[// why\n{\"hooks\":[" + ours + "]}]}}":   "{\"hooks\":{\"A\":[// why\n]}}",
	} {
		agent, file := geminiWith(t, before)
		uninstall(t, agent)
		wantText(t, file, after)
	}
}

func TestUnreadableSettingsAreLeftAlone(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":      "not valid JSON: line 3",
		"\xff\xfe{\x00}\x00":          "not UTF-8",
		`[]`:                          "not a JSON object",
		`{"hooks":[]}`:                "line 1: hooks is not an object",
		`{"hooks":{"SessionEnd":{}}}`: "hooks.SessionEnd is not a list",
	} {
		agent, file := geminiWith(t, text)
		_, err := agent.Install(program)
		if err == nil || !strings.Contains(err.Error(), file) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want the file's name and %q", err, cause)
		}
		wantText(t, file, text)
	}
}

func FuzzInstall(f *testing.F) {
	for _, text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		agent, file := geminiWith(t, text)
		if _, err := agent.Install(program); err != nil {
			wantText(t, file, text)
			return
		}
		if install(t, agent, program).Changed {
			t.Error("a second install changed the file")
		}
		if !uninstall(t, agent).Changed || uninstall(t, agent).Changed {
			t.Error("want the first uninstall, and only the first, to change the file")
		}
	})
}
