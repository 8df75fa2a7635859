package cause

import (
	"slices"
	"strings"
)

var (
	shellWord = lazily(`(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[<>]&|[^\s;&|()\\])+|[;&|\n]`)
	shell     = starts(`(?:ba|da|z)?sh$`)
	// preamble sets the scene for the command that matters.
	preamble = starts(`(?:cd|pushd|export|unset|set|source|\.|echo|printf|sleep|for|done|fi)$`, `#`)
	// wrapper runs the command that follows its own options.
	wrapper = starts(`(?:env|sudo|g?timeout|time|nice|nohup|exec|command|xargs|stdbuf|npx|bunx|uvx|if|then|do|while|!|\{)$`, `\w+=`, `-`, `\d[\d.]*[smhd]?$`)
	// runner is a program and subcommand that together are a wrapper.
	runner = starts(`(?:(?:uv|poetry|pipenv) run|(?:bundle|pnpm|npm|mise) exec|python[\d.]* -m)$`)
	// valued is an option, before a program or a subcommand, that takes the next word.
	valued = starts(`(?:-[CcuRfns]|--(?:filter|prefix|cwd|dir|user|namespace|context|signal))$`)
	// suite has subcommands. To other programs the first argument is a value.
	suite = starts(`(?:git|gh|go|cargo|npm|pnpm|yarn|bun|deno|docker|podman|kubectl|helm|terraform|make|just|mise|turbo|mix|mvnw?|gradlew?|dotnet|pip3?|uv|poetry|brew|apt|apt-get|systemctl|aws|gcloud|ruff|biome|golangci-lint|runloft)$`)
	// group is a subcommand that has subcommands of its own.
	group      = starts(`gh \w+$`, `(?:npm|pnpm|yarn|bun|mise|turbo) run$`, `docker compose$`, `go mod$`)
	subcommand = starts(`[a-z][a-z\d:_-]*$`)
)

// Program returns the program and subcommand that a command line runs, such as
// "go test". Of several commands it takes the first that does real work.
func Program(command string) string {
	words := shellWord().FindAllString(printable(clip(command, 4*maxLine)), -1)
	var first string
	for len(words) > 0 {
		n := slices.IndexFunc(words, func(w string) bool { return slices.Contains([]string{";", "&", "|", "\n"}, w) })
		if n < 0 {
			n = len(words)
		}
		name := invoked(words[:n])
		if name != "" && !preamble().MatchString(name) {
			return name
		}
		if first == "" {
			first = name
		}
		words = words[min(n+1, len(words)):]
	}
	return first
}

// invoked names the simple command that words make up.
func invoked(words []string) string {
	for i := 0; i < len(words); i++ {
		name, rest := base(words[i]), words[i+1:]
		switch {
		case valued().MatchString(name), len(rest) > 1 && runner().MatchString(name+" "+rest[0]):
			i++
		case wrapper().MatchString(words[i]), wrapper().MatchString(name):
		case shell().MatchString(name) && len(rest) > 1 && rest[0][0] == '-' && strings.HasSuffix(rest[0], "c"):
			if script := unquote(rest[1]); script != rest[1] {
				return Program(script)
			}
		case suite().MatchString(name):
			return withSubcommand(name, rest)
		default:
			return name
		}
	}
	return ""
}

func withSubcommand(name string, args []string) string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case valued().MatchString(arg):
			i++
		case arg[0] == '-':
		case !subcommand().MatchString(arg):
			return name
		default:
			if name += " " + arg; !group().MatchString(name) {
				return name
			}
		}
	}
	return name
}

func base(word string) string {
	word = unquote(word)
	return squeeze(word[strings.LastIndexByte(word, '/')+1:])
}

func unquote(word string) string {
	if word[0] != '"' && word[0] != '\'' {
		return word
	}
	return strings.ReplaceAll(strings.TrimSuffix(word[1:], word[:1]), `\"`, `"`)
}
