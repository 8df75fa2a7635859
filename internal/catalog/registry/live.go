package registry

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/catalog/price"
	"github.com/runloft/runloft/internal/catalog/tagging"
	"github.com/runloft/runloft/queries"
)

// Live is what is in force, skills and patterns aside. It is never changed once
// built, so goroutines may share it.
type Live struct {
	Scoring Scoring
	Modes   []queries.FailureMode // retired ones too
	Prices  price.Table
	Tagging tagging.Rules
	Tagger  tagging.Tagger
	Budgets Budgets
	// Rules changes whenever Prices or Tagger does.
	Rules string

	stamp    uuid.UUID
	byCode   map[string]queries.FailureMode
	matchers []matcher
}

type matcher struct {
	code       string
	team       bool
	expression *regexp.Regexp
}

func newLive(mirror queries.RegistryGetLiveRow, modes []queries.FailureMode) (*Live, error) {
	live := &Live{Modes: modes, stamp: mirror.Stamp, byCode: map[string]queries.FailureMode{}}
	if err := json.Unmarshal(mirror.Scoring, &live.Scoring); err != nil {
		return nil, fmt.Errorf("read the scoring: %w", err)
	}
	for _, mode := range modes {
		live.byCode[mode.Code] = mode
		if mode.RetiredAt != nil {
			continue
		}
		for _, text := range mode.Match {
			expression, err := compile(text)
			if err != nil {
				return nil, fmt.Errorf("read failure mode %s: %w", mode.Code, err)
			}
			live.matchers = append(live.matchers, matcher{code: mode.Code, team: mode.TeamMatch, expression: expression})
		}
	}
	return live, nil
}

// take reads a revision that no table mirrors.
func (l *Live) take(r queries.Revision) (err error) {
	switch Kind(r.Kind) {
	case BudgetsKind:
		l.Budgets, err = Decode[Budgets](r.Content)
		return err
	case PricesKind:
		var list price.List
		list, err = Decode[price.List](r.Content)
		l.Prices = price.NewTable(list)
	default:
		if l.Tagging, err = Decode[tagging.Rules](r.Content); err == nil {
			l.Tagger, err = tagging.Compile(l.Tagging)
		}
	}
	l.Rules += r.Hash
	return err
}

// Mode returns a failure mode, which may be a retired one.
func (l *Live) Mode(code string) (queries.FailureMode, bool) {
	mode, ok := l.byCode[code]
	return mode, ok
}

// Declares reports whether a failure may be given this mode now.
func (l *Live) Declares(code string) bool {
	mode, ok := l.byCode[code]
	return ok && mode.RetiredAt == nil
}

// Match returns the first mode with an expression that matches, or
// Unclassified. A team's expressions come first, and see the whole message.
// The built-in ones are broad, so they see only the lines that state the cause.
func (l *Live) Match(message, excerpt string) string {
	for _, m := range l.matchers {
		text := excerpt
		if m.team {
			text = message
		}
		if m.expression.MatchString(text) {
			return m.code
		}
	}
	return Unclassified
}
