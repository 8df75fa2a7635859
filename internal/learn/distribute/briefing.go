package distribute

import (
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/runloft/runloft/internal/ledger/session"
)

// Briefing is what an agent is told at the start of a session.
type Briefing struct {
	Text      string // empty if there is nothing to tell
	Rules     []Rule // that it tells
	Exposures []session.Exposure
}

// Brief tells an agent the rules that are not in place already. Whether a session is held out of one follows from its
// id, so it stays the same when the session is resumed. Without an id there is no draw, and a rule with a holdout is left out.
func Brief(rules []Rule, agent, sessionID string, inPlace []session.Mark) Briefing {
	b, text := Briefing{Rules: []Rule{}}, sheet{room: maxBytes}
	for _, mark := range inPlace {
		b.Exposures = append(b.Exposures, session.Exposure{Mark: mark, Channel: session.InFile})
	}
	for _, r := range rules {
		told := r.text([]string{agent}, []string{agent})
		switch {
		case !r.Scope.HasAgent(agent), slices.Contains(inPlace, r.Mark()), !text.fits(told), r.Holdout > 0 && sessionID == "":
		case r.holdsOut(sessionID):
			b.Exposures = append(b.Exposures, session.Exposure{Mark: r.Mark(), Channel: session.HeldOut})
		default:
			text.add(told)
			b.Rules, b.Exposures = append(b.Rules, r), append(b.Exposures, session.Exposure{Mark: r.Mark(), Channel: session.InBriefing})
		}
	}
	b.Text = text.String()
	return b
}

func (r Rule) holdsOut(sessionID string) bool {
	draw := sha256.Sum256([]byte(r.Revision + "\x00" + sessionID))
	return int(binary.BigEndian.Uint32(draw[:])%100) < r.Holdout
}

// InPlace returns the marks of the rules that an agent which starts in a folder will load, as Runloft wrote them.
// Agents read each folder from there up to the top of its checkout. Outside one, only the folder itself is looked at.
func InPlace(dir, agent string) []session.Mark {
	i := slices.IndexFunc(adapters, func(a adapter) bool { return a.agent == agent })
	if i < 0 {
		return nil
	}
	own := adapters[i].loads(os.DirFS(dir))
	all := slices.Clone(own)
	for !exists(filepath.Join(dir, ".git")) {
		if dir == filepath.Dir(dir) {
			return session.MarksIn(own)
		}
		dir = filepath.Dir(dir)
		all = append(all, adapters[i].loads(os.DirFS(dir))...)
	}
	return session.MarksIn(all)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// loads returns all of Runloft's own text that a's agent reads in one folder.
func (a adapter) loads(folder fs.FS) (text []byte) {
	t := newTree(folder)
	at := a.locate(t)
	var written []parted
	switch {
	case at.importer != "" && !t.block(at.importer).intact:
	case at.file == claudeRules:
		written = append(written, unseal(t.text(at.file)))
	default:
		if block := t.block(at.file); at.limit == 0 || len(block.before+block.ours) < at.limit {
			written = append(written, block)
		}
	}
	for _, skill := range t.skillsIn(a.skills) {
		written = append(written, unseal(t.text(skill)))
	}
	for _, p := range written {
		if p.intact {
			text = append(text, p.ours...)
		}
	}
	return text
}
