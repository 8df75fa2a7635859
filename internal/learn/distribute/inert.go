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
	mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^\pL\pN])(@\S+)`) })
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
	for i := 0; i < len(parts); i += 2 {
		prose := markup().ReplaceAllString(parts[i], "$1$3 $2$4")
		parts[i] = mention().ReplaceAllString(prose, "$1`$2`")
	}
	// Two spans must not touch, and no backslash may escape the backtick that opens one.
	text = strings.NewReplacer("``", "` `", "\\`", "\\ `").Replace(strings.Join(parts, "`"))
	return defuse.Replace(text)
}

// item is inert for the start of a list's item, where tildes would open a code block, and so end the spans in it.
func item(text string) string { return strings.ReplaceAll(inert(text), "~~~", "~ ~ ~") }
