package outcome_test

import (
	"strings"
	"testing"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/internal/work/phase"
)

func TestOthersTextClosesNothingCallsNobodyAndLoadsNothing(t *testing.T) {
	live := []string{"#12", "!12", "GH-12", "@ada", "[skip ci]", "![x](", "https://", "www.", "<img", "&#35;"}
	text := "Fixes " + strings.Join(live, " and ")
	p := outcome.Posting{
		Outcome: outcome.Outcome{Issue: "7", Title: text, Phase: phase.NeedsInfo, Why: text, Summary: text, Questions: []string{text}}, Gate: repository.Spec,
	}
	proposal := p.Proposal(true)
	for _, posted := range []string{p.Comment(), proposal.Title, proposal.Body} {
		if !strings.Contains(strings.ReplaceAll(posted, "\u2060", ""), text) {
			t.Errorf("the text does not look the same in %q", posted)
		}
		for _, part := range live {
			if strings.Contains(posted, part) {
				t.Errorf("%s is live in %q", part, posted)
			}
		}
	}
}

func TestOutputStaysInItsFenceAndWithinAHostsLimit(t *testing.T) {
	detail := "first\n```\n@ada\n" + strings.Repeat("é", 100_000) + "\nlast"
	comment := outcome.Posting{Outcome: outcome.Outcome{Phase: phase.NeedsInfo, Detail: detail}}.Comment()
	if len(comment) > 65_536 || !strings.HasPrefix(comment, "````") || !strings.Contains(comment, "last\n````") || strings.ToValidUTF8(comment, "") != comment {
		t.Errorf("got %d bytes: %.200q", len(comment), comment)
	}
}
