package demo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/queries"
)

// task is one run: who does what, and how far it has come.
type task struct {
	*world
	slot
	actor      auth.Actor
	agent      agent
	repo       repo
	topic      topic
	dependency dependency

	row     queries.Run
	until   time.Time         // nothing is reported after it
	ending  queries.RunStatus // set once the run is to end early
	reason  string
	err     error // the first; nothing is reported after it either
	lines   int
	commit  string
	checked int // times that VERIFY has run
}

// cast draws what a slot leaves open.
func (w *world) cast(s slot) *task {
	w.serial++
	meets := cmp.Or(s.meets, &mishap{})
	t := &task{world: w, slot: s}
	t.job = cmp.Or(s.job, jobs[draw(w.dice, jobs, func(j *routine) int { return j.share })])
	t.agent = agents[draw(w.dice, agents, func(a agent) int { return shareIf(meets.agent, a.name, a.share) })]
	t.repo = repos[draw(w.dice, repos, func(r repo) int { return shareIf(meets.repo, r.name, r.share) })]
	t.actor = auth.Actor{Role: queries.RoleAgent, Person: cmp.Or(s.person, users[w.IntN(len(users))].Name)}

	// Topics are taken in turn, so that a title seldom shows twice on a page.
	key := t.repo.name + " " + t.job.skill
	w.turns[key] = cmp.Or(w.turns[key], w.IntN(100)) + 1
	t.topic = t.repo.topics[w.turns[key]%len(t.repo.topics)]
	t.dependency = t.repo.packages[w.turns[key]%len(t.repo.packages)]
	return t
}

func fits(only, name string) bool { return only == "" || only == name }

func shareIf(only, name string, share int) int {
	if fits(only, name) {
		return share
	}
	return 0
}

// words fills in a text's {names}. The numbers and the hash differ at each call.
func (t *task) words(text string) string {
	n := 100 + t.IntN(800)
	return strings.NewReplacer(
		"{slug}", t.topic.slug, "{subject}", t.topic.subject, "{bug}", t.topic.bug, "{cause}", t.topic.cause, "{fix}", t.topic.fix,
		"{file}", t.topic.file, "{dir}", path.Dir(t.topic.file),
		"{test}", strings.Replace(t.topic.file, t.repo.testOf[0], t.repo.testOf[1], 1),
		"{manifest}", t.repo.manifest, "{lock}", t.repo.lock,
		"{package}", t.dependency.name, "{version}", fmt.Sprintf("%s.%d", t.dependency.series, 1+t.serial/60),
		"{n}", strconv.Itoa(n), "{m}", strconv.Itoa(n+1+t.IntN(60)), "{line}", strconv.Itoa(20+t.IntN(200)), "{hash}", t.hash(),
	).Replace(strings.ReplaceAll(text, "{edited}", t.job.files[0]))
}

func (t *task) files() []string { return strings.Fields(t.words(strings.Join(t.job.files, " "))) }

func (t *task) ticket() string {
	return fmt.Sprintf("%s-%d", t.repo.tracker, t.repo.firstTicket+t.serial)
}

// pullRequest is the one that this run opens or, a little earlier, the one that it works on.
func (t *task) pullRequest(earlier int) string {
	return fmt.Sprintf("%s%s/pulls/%d", gitHost, t.repo.name, t.repo.firstTicket/2+t.serial-earlier)
}

func (t *task) start() run.Start {
	input := object{"ticket": t.ticket(), "base": "main"}
	if t.job == reviewPR || t.job == fixCI {
		input["pull_request"] = t.pullRequest(1 + t.IntN(9))
	}
	return run.Start{
		SkillID: t.job.skill, Agent: t.agent.name, Model: t.agent.model, Project: t.repo.project, Repo: t.repo.name,
		Title: t.words(t.job.title), Ref: t.words(t.job.ref), TaskID: t.ticket(), Input: input.raw(),
	}
}

func (t *task) output() object {
	if t.ending != "" {
		return object{"summary": t.reason}
	}
	output := object{"summary": t.words(t.job.summary)}
	if t.job != reviewPR {
		output["files"], output["commit"] = t.files(), t.commit
		return output
	}
	findings := []object{}
	for _, i := range t.Perm(len(remarks))[:t.IntN(3)] {
		findings = append(findings, object{"file": t.topic.file, "line": 20 + t.IntN(200), "finding": remarks[i]})
	}
	output["findings"] = findings
	return output
}

// usage grows with the time that the run has taken, and is mostly cached input.
func (t *task) usage() []run.Usage {
	minutes := min(t.clock.Sub(t.at).Minutes(), 12) / t.agent.slowness
	count := func(perMinute float64) int64 { return int64(t.vary(perMinute) * minutes) }
	u := run.Usage{Model: t.agent.model, InputTokens: count(5000), OutputTokens: count(1600), CacheReadTokens: count(110_000)}
	if t.agent.writesCache {
		u.InputTokens, u.CacheWriteTokens = count(300), count(6000)
	}
	if t.agent.inputPrice > 0 {
		asInput := u.InputTokens + 5*u.OutputTokens + u.CacheReadTokens/10 + u.CacheWriteTokens*5/4
		u.CostUSD = new(float64(asInput) * t.agent.inputPrice / 1e6)
	}
	return []run.Usage{u}
}

type object map[string]any

func (o object) raw() json.RawMessage {
	if o == nil {
		return nil
	}
	encoded, _ := json.Marshal(o) // it holds only text, numbers and lists of them
	return encoded
}
