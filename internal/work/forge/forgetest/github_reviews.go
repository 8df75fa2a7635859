package forgetest

import (
	"fmt"
	"net/http"
	"slices"
)

func (g *github) createReview(c *call, i *issue) (int, any) {
	if c.who == i.author && c.input.Event != "COMMENT" {
		return refuse(http.StatusUnprocessableEntity, "Can not review your own pull request")
	}
	state := map[string]string{"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}[c.input.Event]
	review := object{"id": g.nextID(), "user": user(c.who), "body": *c.input.Body, "state": state}
	i.pull.reviews = append(i.pull.reviews, review)
	for _, n := range c.input.Comments {
		i.pull.notes = append(i.pull.notes, object{
			"id": g.nextID(), "pull_request_review_id": review["id"], "user": user(c.who), "path": n.Path, "body": n.Body,
			"line": n.Line, "original_line": n.Line, "position": 1, // a place in the diff, and no line
		})
	}
	return http.StatusOK, review
}

func (g *github) listReviews(c *call, i *issue) (int, any) {
	return http.StatusOK, c.page(i.pull.reviews)
}

func (g *github) listNotes(c *call, i *issue) (int, any) { return http.StatusOK, c.page(i.pull.notes) }

func (g *github) dismiss(c *call, i *issue) (int, any) {
	for _, review := range i.pull.reviews {
		if fmt.Sprint(review["id"]) == c.PathValue("review_id") {
			review["state"] = "DISMISSED"
			return http.StatusOK, review
		}
	}
	return notFound()
}

// latest adds a result to a list, in place of any that has the same value for a key.
func latest(results []object, key string, result object) []object {
	return append(slices.DeleteFunc(results, func(old object) bool { return old[key] == result[key] }), result)
}

func (g *github) createStatus(c *call) (int, any) {
	in, commit := c.input, c.PathValue("sha")
	status := object{"id": g.nextID(), "context": in.Context, "state": *in.State, "description": orNull(in.Description), "target_url": orNull(in.TargetURL)}
	g.statuses[commit] = latest(g.statuses[commit], "context", status)
	return http.StatusCreated, status
}

func (g *github) listStatuses(c *call) (int, any) {
	all := g.statuses[c.PathValue("ref")]
	return http.StatusOK, object{"total_count": len(all), "statuses": c.page(all)}
}

func (g *github) createRun(c *call) (int, any) {
	in := c.input
	run := object{
		"id": g.nextID(), "name": in.Name, "status": in.Status, "conclusion": orNull(in.Conclusion), "output": in.Output,
		"html_url": fmt.Sprintf("%s/%s/runs/%d", g.url, githubRepo, g.lastID),
	}
	g.runs[in.HeadSHA] = latest(g.runs[in.HeadSHA], "name", run)
	return http.StatusCreated, run
}

func (g *github) listRuns(c *call) (int, any) {
	all := g.runs[c.PathValue("ref")]
	return http.StatusOK, object{"total_count": len(all), "check_runs": c.page(all)}
}
