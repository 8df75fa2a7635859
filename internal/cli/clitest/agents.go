package clitest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/runloft/runloft/internal/base/testenv"
)

// AgentProgram returns the path of a real agent's CLI. It is never the one on PATH, which may be someone's own.
func AgentProgram(t testing.TB, name string) string {
	t.Helper()
	if name == "claude" {
		return testenv.File(t, "RUNLOFT_TEST_CLAUDE")
	}
	return filepath.Join(testenv.File(t, "RUNLOFT_TEST_AGENTS"), name)
}

// Agent sets a real agent's CLI up in the shell's home, and returns a function that has it answer one prompt.
// Its proxy is the model, which refuses to reach any other host.
func (s *Shell) Agent(name string, model *Listener) (ask func()) {
	s.t.Helper()
	program := AgentProgram(s.t, name)
	Write(s.t, s.Home, model.Settings())
	s.Env = slices.Concat(s.Env, model.Env(), []string{
		"HTTPS_PROXY=" + model.URL, "NO_PROXY=127.0.0.1", "PI_OFFLINE=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "GEMINI_CLI_TRUST_WORKSPACE=true",
	})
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

// Install puts a real agent's CLI first on the shell's PATH.
func (s *Shell) Install(name string) {
	s.t.Helper()
	dir := s.t.TempDir()
	if err := os.Symlink(AgentProgram(s.t, name), filepath.Join(dir, name)); err != nil {
		s.t.Fatal(err)
	}
	s.Env = append(s.Env, "PATH="+dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}
