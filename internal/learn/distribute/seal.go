package distribute

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// What Runloft writes carries a hash of itself, by which an edit by hand shows.
// A block lies between two markers in a file of the team's. A file of Runloft's own ends with one.
const (
	advice      = "Written by runloft distribute. Change the pattern in Runloft, and not here."
	beginMarker = "<!-- runloft:begin %s. " + advice + " -->\n"
	endMarker   = "<!-- runloft:end -->\n"
	sealMarker  = "<!-- runloft:sealed %s. " + advice + " -->\n"
)

var marker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{feff}?([ \t]*<!-- runloft:(begin|end|sealed) ?(\w*).*-->[ \t]*\r?\n?)`)
})

// checksum overlooks what editors and formatters change: line endings, spacing, and the sign of a list's items.
func checksum(text string) string {
	words := strings.Fields(strings.NewReplacer("\n* ", "\n- ", "\ufeff", "", `\`, "").Replace(text))
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(words, " "))))
}

// parted is a file's text around what Runloft wrote in it.
type parted struct {
	before, ours, after string
	found               bool // it has a block, or a seal
	intact              bool // and that has not been edited
}

var errMarkers = errors.New("its runloft:begin and runloft:end markers are not one pair, in that order: mend them, or delete the block")

// part finds the block in a file of the team's.
func part(text string) (parted, error) {
	marks := marker().FindAllStringSubmatchIndex(text, -1)
	group := func(mark, n int) string { return text[marks[mark][2*n]:marks[mark][2*n+1]] }
	switch {
	case len(marks) == 0:
		return parted{before: text}, nil
	case len(marks) != 2 || group(0, 2) != "begin" || group(1, 2) != "end":
		return parted{before: text}, errMarkers
	}
	ours := text[marks[0][1]:marks[1][0]]
	return parted{before: text[:marks[0][2]], ours: ours, after: text[marks[1][1]:], found: true, intact: checksum(ours) == group(0, 3)}, nil
}

// theirs is the team's own text.
func (p parted) theirs() string { return strings.Trim(p.before+p.after, " \t\r\n\ufeff") }

// with returns the file with other text in its block, or with no block if that is empty.
func (p parted) with(ours string) string {
	newline := "\n"
	if strings.Contains(p.before+p.ours+p.after, "\r\n") {
		newline = "\r\n"
	}
	before := p.before
	if ours == "" {
		if p.found && strings.HasSuffix(before, newline+newline) && (p.after == "" || strings.HasPrefix(p.after, newline)) {
			before = strings.TrimSuffix(before, newline)
		}
		return before + p.after
	}
	for !p.found && p.theirs() != "" && !strings.HasSuffix(before, newline+newline) {
		before += newline
	}
	ours = "\n" + ours + "\n"
	return before + strings.ReplaceAll(fmt.Sprintf(beginMarker, checksum(ours))+ours+endMarker, "\n", newline) + p.after
}

// seal returns a file of Runloft's own.
func seal(text string) string { return text + "\n" + fmt.Sprintf(sealMarker, checksum(text)) }

// unseal reads a file that may be one.
func unseal(text string) parted {
	for _, mark := range marker().FindAllStringSubmatch(text, -1) {
		if mark[2] == "sealed" {
			ours := strings.Replace(text, mark[1], "", 1)
			return parted{ours: ours, found: true, intact: checksum(ours) == mark[3]}
		}
	}
	return parted{before: text}
}
