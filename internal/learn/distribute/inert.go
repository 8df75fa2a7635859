package distribute

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var (
	// defuse parts what an agent would act on wherever it stands: a comment, which could pass for one of our
	// markers, a command that Claude Code or Gemini CLI would run, a skill's variables, and a pattern's tag.
	defuse = strings.NewReplacer("<!-", "< !-", "!`", "! `", "!{", "! {", "@{", "@ {", "$ARGUMENTS", "$ ARGUMENTS", "${CLAUDE", "$ {CLAUDE", "runloft:", "runloft: ")

	backticks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`+") })
	// mention is an import, which agents follow anywhere but in a code span. An address is none.
	mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\pL\pN])(@\S+)`) })
	// markup is how a tag, an image or a link begins. Any of them could hide a backtick from a Markdown parser.
	markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(<)([\pL/!?])|(\])([(\[:])`) })
)

// inert returns a text as one line of Markdown that an agent will only read.
// The text of a command between backticks is kept, so that it still runs if the agent chooses to run it.
func inert(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector):
			return -1
		}
		return r
	}, text)
	parts := backticks().Split(strings.Join(strings.Fields(text), " "), -1)
	if last := len(parts) - 1; last%2 == 1 { // a backtick that nothing closes
		parts = append(parts[:last-1], parts[last-1]+"'"+parts[last])
	}
	var line strings.Builder
	for i, part := range parts {
		if i%2 == 1 {
			writeSpan(&line, part)
			continue
		}
		prose, done := markup().ReplaceAllString(part, "$1$3 $2$4"), 0
		for _, at := range mention().FindAllStringSubmatchIndex(prose, -1) {
			line.WriteString(prose[done:at[2]])
			writeSpan(&line, prose[at[2]:at[3]])
			done = at[3]
		}
		line.WriteString(prose[done:])
	}
	return defuse.Replace(line.String())
}

// writeSpan sets a code span apart from the word before it, which as an address, an escape or another span could take its backtick.
func writeSpan(line *strings.Builder, code string) {
	before := line.String()
	if word := before[strings.LastIndexByte(before, ' ')+1:]; strings.Trim(word, `("“`) != "" {
		line.WriteByte(' ')
	}
	line.WriteString("`" + code + "`")
}

// item is inert for the start of a list's item, where tildes would open a code block, and so end the spans in it.
func item(text string) string { return strings.ReplaceAll(inert(text), "~~~", "~ ~ ~") }
