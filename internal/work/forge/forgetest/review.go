package forgetest

import (
	"net/http"
	"strconv"

	"github.com/runloft/runloft/internal/work/forge"
)

// RequestChanges reviews another's pull request, and returns the review's id.
func (p *Person) RequestChanges(pullID, body string, notes ...forge.Note) string {
	p.site.t.Helper()
	return p.review(pullID, "REQUEST_CHANGES", body, notes)
}

// Remark reviews a pull request with no verdict.
func (p *Person) Remark(pullID, body string, notes ...forge.Note) {
	p.site.t.Helper()
	p.review(pullID, "COMMENT", body, notes)
}

// Approve approves another's pull request.
func (p *Person) Approve(pullID string) {
	p.site.t.Helper()
	p.review(pullID, p.either("APPROVE", "APPROVED"), "", nil)
}

func (p *Person) review(pullID, event, body string, notes []forge.Note) string {
	p.site.t.Helper()
	comments := []object{}
	for _, n := range notes {
		comments = append(comments, object{"path": n.Path, "body": n.Body, p.either("line", "new_position"): n.Line})
	}
	var made struct{ ID int }
	p.call(http.MethodPost, p.site.root()+"/pulls/"+pullID+"/reviews", object{"event": event, "body": body, "comments": comments}, &made)
	return strconv.Itoa(made.ID)
}

// Dismiss sets a review aside. Only the maintainer may.
func (p *Person) Dismiss(pullID, reviewID string) {
	p.site.t.Helper()
	url := p.site.root() + "/pulls/" + pullID + "/reviews/" + reviewID + "/dismissals"
	p.call(p.either(http.MethodPut, http.MethodPost), url, object{"message": "Not needed."}, nil)
}

// SetStatus sets a commit's status. Its Output is the description.
func (p *Person) SetStatus(commit string, check forge.Check) {
	p.site.t.Helper()
	state := map[forge.CheckState]string{forge.Pending: "pending", forge.Passed: "success", forge.Failed: "failure"}[check.State]
	if state == "" { // one of the host's own words
		state = string(check.State)
	}
	body := object{"context": check.Name, "state": state, "description": check.Output, "target_url": check.URL}
	p.call(http.MethodPost, p.site.root()+"/statuses/"+commit, body, nil)
}

// SetCheckRun reports a check run, which only GitHub has. With no conclusion it is in progress.
func (p *Person) SetCheckRun(commit, name, conclusion, title, summary string) {
	p.site.t.Helper()
	body := object{"name": name, "head_sha": commit, "status": "in_progress", "output": object{"title": title, "summary": summary}}
	if conclusion != "" {
		body["status"], body["conclusion"] = "completed", conclusion
	}
	p.call(http.MethodPost, p.site.root()+"/check-runs", body, nil)
}
