package agent

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/learn/transcript"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/sandbox"
	"github.com/runloft/runloft/queries"
)

const maxTranscript = 256 << 20

// The timeline and the cost come from the transcript that an agent writes as it goes, since its
// standard output lacks some failed calls, exit codes, and the usage of each response.
var transcriptFolders = []string{
	sandbox.Home + "/.claude/projects", sandbox.Home + "/.codex/sessions", sandbox.Home + "/.pi/agent/sessions", sandbox.Home + "/.gemini/tmp",
}

// follower remembers what has been recorded.
type follower struct {
	sizes  map[string]int64
	events map[string]session.Event
	unsent [][]session.Session
}

// follow records what the agent has done since it was last called.
func (a *Agent) follow(ctx context.Context, prompt string, stream *stream) (recorded bool, err error) {
	news, err := a.gather(ctx, prompt, stream)
	f := &a.follower
	if len(news) > 0 {
		f.unsent = append(f.unsent, news)
	}
	for ; len(f.unsent) > 0; f.unsent, recorded = f.unsent[1:], true {
		if err := a.Witness.Record(ctx, f.unsent[0]...); err != nil {
			return recorded, err
		}
	}
	return recorded, err
}

func (a *Agent) gather(ctx context.Context, prompt string, stream *stream) (sessions []session.Session, err error) {
	if a.follower.sizes == nil {
		a.follower = follower{sizes: map[string]int64{}, events: map[string]session.Event{}}
	}
	files, err := a.Box.List(ctx, transcriptFolders...)
	for _, file := range files {
		if a.follower.sizes[file.Path] == file.Size || !strings.Contains(file.Path, ".json") {
			continue
		}
		content, failed := a.Box.Read(ctx, file.Path)
		if failed != nil {
			continue // the next look tries again
		}
		a.follower.sizes[file.Path] = file.Size
		if t, err := transcript.Parse(io.LimitReader(content, maxTranscript)); err == nil { // or else it is some other file
			sessions = append(sessions, a.news(a.adopt(t.Session)))
		}
		content.Close()
	}
	if a.Repo.Agent == repository.Command {
		sessions = append(sessions, a.news(a.plain(queries.EventPrompt, prompt)), a.news(a.plain(queries.EventMessage, stream.unshown.Drain())))
	}
	return slices.DeleteFunc(sessions, func(s session.Session) bool { return len(s.Events)+len(s.Responses) == 0 }), err
}

// adopt makes a turn's session part of the run's, and a subagent's a child of that. No id that the agent chose can reach another run.
func (a *Agent) adopt(s session.Session) session.Session {
	own := func(ids ...string) string { return session.Identifier(a.Session + "/" + strings.Join(ids, "/")) }
	adopted := session.Session{Agent: s.Agent, ID: a.Session, Version: s.Version, Repo: a.Repo.Name, Ending: s.Ending, Events: s.Events, Responses: s.Responses}
	if s.Parent != "" {
		adopted.ID, adopted.Parent, adopted.Title, adopted.UsageInParent = own(s.ID), a.Session, s.Title, s.UsageInParent
	}
	for i, e := range s.Events {
		if s.Events[i].ID, s.Events[i].Response = own(s.ID, e.ID), ""; e.Child != "" {
			s.Events[i].Child = own(e.Child)
		}
	}
	for i, r := range s.Responses {
		s.Responses[i].ID = own(r.ID)
	}
	adopted.ScrubTags()
	return adopted
}

// plain stands in for the transcript that a command does not write.
func (a *Agent) plain(kind queries.EventKind, text string) session.Session {
	s := session.Session{Agent: string(repository.Command), ID: a.Session, Repo: a.Repo.Name, Ending: session.Ending{AsOf: time.Now()}}
	if text != "" {
		s.Events = []session.Event{{ID: strconv.Itoa(len(a.follower.events)), Kind: kind, At: s.AsOf, Message: text}}
		s.Events[0].Scrub()
	}
	return s
}

// news takes the events that have been recorded as they are out of a session.
func (a *Agent) news(s session.Session) session.Session {
	s.Events = slices.DeleteFunc(s.Events, func(e session.Event) bool {
		old, seen := a.follower.events[e.ID]
		if a.follower.events[e.ID] = e; !seen {
			a.Witness.Show(e)
		}
		return old == e
	})
	return s
}
