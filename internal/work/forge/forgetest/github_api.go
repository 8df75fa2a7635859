package forgetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// call is a request that fits the description.
type call struct {
	*http.Request
	who    string
	header http.Header // of the answer
	input  input
}

// input has the fields of every request's body.
type input struct {
	Title, Body, State, Base                *string
	Head, Name, Event, Context, Description string
	Status, Conclusion                      string
	HeadSHA                                 string `json:"head_sha"`
	TargetURL                               string `json:"target_url"`
	Draft                                   bool
	Labels                                  []string
	Output                                  object
	Comments                                []struct {
		Path, Body string
		Line       int
	}
}

// handler returns a status, and an object, a slice of them, or nil.
type handler func(*github, *call) (int, any)

func refuse(status int, message string) (int, any) {
	return status, object{"message": message, "documentation_url": "https://docs.github.com/rest"}
}

func notFound() (int, any) { return refuse(http.StatusNotFound, "Not Found") }

func invalid(code, message string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"code": code, "message": message}}}
}

// serve holds both a request and its answer to an operation of the description.
func (g *github) serve(doc *openapi3.T, method, path string, handle handler) http.HandlerFunc {
	item := doc.Paths.Value(path)
	route := &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)}
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client has gone
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		g.mu.Lock()
		defer g.mu.Unlock()
		c := &call{Request: r, who: accountOf(r), header: w.Header()}
		asked, err := validateRequest(route, r)
		if err == nil && len(body) > 0 {
			err = json.Unmarshal(body, &c.input)
		}
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			status, value := g.answer(c, handle)
			if body, err = validateResponse(asked, status, w.Header(), value); err == nil {
				w.WriteHeader(status)
				_, _ = w.Write(body) // the client may have gone
				return
			}
		}
		g.t.Errorf("%s %s departs from GitHub's description: %.2000v", r.Method, r.URL, err.Error())
		w.WriteHeader(http.StatusBadRequest)
	}
}

func (g *github) answer(c *call, handle handler) (int, any) {
	name := c.PathValue("owner") + "/" + c.PathValue("repo")
	switch {
	case c.who == "":
		return refuse(http.StatusUnauthorized, "Bad credentials")
	case name != "/" && g.repos[name] == 0:
		return notFound()
	}
	return handle(g, c)
}

func validateRequest(route *routers.Route, r *http.Request) (*openapi3filter.RequestValidationInput, error) {
	asked := &openapi3filter.RequestValidationInput{
		Request: r, Route: route, PathParams: map[string]string{},
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	}
	for _, p := range route.Operation.Parameters {
		asked.PathParams[p.Value.Name] = r.PathValue(p.Value.Name)
	}
	for name := range r.URL.Query() {
		if route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return nil, fmt.Errorf("there is no parameter %q", name)
		}
	}
	return asked, openapi3filter.ValidateRequest(r.Context(), asked)
}

func validateResponse(asked *openapi3filter.RequestValidationInput, status int, header http.Header, value any) ([]byte, error) {
	if value == nil {
		return nil, nil
	}
	// The description leaves out many refusals, such as 401, but no success.
	described := asked.Route.Operation.Responses.Status(status)
	if described != nil && described.Value.Content.Get("application/json") != nil {
		var err error
		if value, err = complete(described.Value.Content.Get("application/json").Schema.Value, value); err != nil {
			return nil, err
		}
	}
	body, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	answered := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: asked, Status: status, Header: header,
		Options: &openapi3filter.Options{IncludeResponseStatus: status < http.StatusBadRequest},
	}
	return body, openapi3filter.ValidateResponse(asked.Request.Context(), answered.SetBodyBytes(body))
}

// page returns the part of a list that was asked for, and links to the next.
func (c *call) page(all []object) []object {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(cmp.Or(size, 30), 100), max(number, 1)
	if number*size < len(all) {
		query.Set("page", strconv.Itoa(number+1))
		c.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.EscapedPath(), query.Encode()))
	}
	return all[min((number-1)*size, len(all)):min(number*size, len(all))]
}

// wantsState reports whether a list was asked for what is in a state.
func (c *call) wantsState(state string) bool {
	return slices.Contains([]string{"all", state}, cmp.Or(c.URL.Query().Get("state"), "open"))
}

func accountOf(r *http.Request) string {
	name, _ := strings.CutPrefix(tokenOf(r), "token-of-")
	if githubTokens[name] != tokenOf(r) {
		return ""
	}
	return name
}
