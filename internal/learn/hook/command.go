package hook

import "strings"

// commandEnd ends a hook's command. An agent takes a failure as an order, so
// there is none, even when the program is gone; cat then reads the payload,
// lest the agent meet a broken pipe. The comment tells our entries from the
// person's, whatever the program is called.
const commandEnd = " || cat >/dev/null # runloft"

// command returns the shell command that runs "program hook". It prints nothing, which would be an order too.
func command(program string) string { return quoted(program) + " hook >/dev/null 2>&1" + commandEnd }

// startCommand returns the shell command whose output an agent is given as a session starts.
func startCommand(program, agent string) string {
	return quoted(program) + " hook start " + agent + " 2>/dev/null" + commandEnd
}

func quoted(program string) string {
	// Gemini and Grok expand $NAME themselves, even within quotes, so a dollar
	// sign is parted from what follows it.
	return "'" + strings.NewReplacer(`'`, `'\''`, `$`, `$''`).Replace(program) + "'"
}
