package forge

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
)

type status struct {
	Context     string `json:"context"`
	State       string `json:"state"`  // GitHub
	Status      string `json:"status"` // Gitea
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

func (s status) key() string { return s.Context }

type statusPage struct {
	Statuses []status `json:"statuses"`
}

type checkRun struct {
	ID         id     `json:"id"`
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"` // null until it has completed
	URL        string `json:"html_url"`
	Output     struct {
		Title   string `json:"title"`
		Summary string `json:"summary"`
		Text    string `json:"text"`
	} `json:"output"`
}

func (c checkRun) key() string { return c.ID.String() }

type checkRunPage struct {
	Runs []checkRun `json:"check_runs"`
}

// Checks returns the latest result of each status and check run of a commit,
// by name. Two of GitHub's workflows can each have a run of the same name.
func (h *Host) Checks(ctx context.Context, commit string) (Checks, error) {
	at, operation := h.root+"/commits/"+url.PathEscape(commit), "read the checks of "+commit
	statuses, err := pages(ctx, h, at+"/status", func(p statusPage) ([]status, bool) { return p.Statuses, true })
	if err != nil {
		return nil, h.wrap(err, operation)
	}
	var checks Checks
	for _, s := range statuses {
		checks = append(checks, Check{Name: s.Context, State: checkState(cmp.Or(s.State, s.Status)), Output: s.Description, URL: s.URL})
	}
	if h.github {
		runs, err := pages(ctx, h, at+"/check-runs?filter=latest", func(p checkRunPage) ([]checkRun, bool) { return p.Runs, true })
		if err != nil {
			return nil, h.wrap(err, operation)
		}
		for _, r := range runs {
			parts := slices.DeleteFunc([]string{r.Output.Title, r.Output.Summary, r.Output.Text}, func(s string) bool { return s == "" })
			checks = append(checks, Check{Name: r.Name, State: checkState(r.Conclusion), Output: strings.Join(parts, "\n"), URL: r.URL})
		}
	}
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(a.Name, b.Name) })
	return checks, nil
}

// Checks are a commit's.
type Checks []Check

// isRunlofts recognises the workflow that `runloft init` writes. It is pending until a reviewer decides, and says nothing of the code.
func (c Check) isRunlofts() bool { return strings.HasPrefix(c.Name, "Runloft / ") }

// In returns the checks that are in a state. Runloft's own counts only if it has failed.
func (all Checks) In(state CheckState) Checks {
	return slices.DeleteFunc(slices.Clone(all), func(c Check) bool { return c.State != state || c.isRunlofts() && state != Failed })
}

// Names returns those of the checks that are in some states. It is never nil.
func (all Checks) Names(states ...CheckState) []string {
	names := []string{}
	for _, state := range states {
		for _, c := range all.In(state) {
			names = append(names, c.Name)
		}
	}
	return names
}

// checkState takes a word that it does not know for a failure, so that nothing passes by accident.
func checkState(word string) CheckState {
	switch word {
	case "", "pending":
		return Pending
	case "skipped":
		return Skipped
	case "success", "neutral", "warning":
		return Passed
	}
	return Failed
}
