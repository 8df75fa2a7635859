package sandboxtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

type object = map[string]any

// refusal is an answer that a correct client may get. A handler's other errors fail the test.
type refusal struct {
	status        int
	code, message string
}

func (r refusal) Error() string { return r.message }

var (
	errForbidden = refusal{http.StatusForbidden, "forbidden", "Not authorized."}
	errNotFound  = refusal{http.StatusNotFound, "not_found", "Not found."}
	errStopped   = refusal{http.StatusGone, "sandbox_stopped", "The sandbox has stopped."}
)

type handler func(http.ResponseWriter, *http.Request) error

func (f *Fake) routes() http.Handler {
	const session = "/v2/sandboxes/sessions/{session}"
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"POST /v3/sandboxes":                      f.create,
		"DELETE /v2/sandboxes/{name}":             f.delete,
		"POST " + session + "/stop":               f.inSession((*machine).serveStop),
		"POST " + session + "/cmd":                f.inSession((*machine).serveRun),
		"GET " + session + "/cmd/{command}":       f.inSession(ofCommand((*command).serveState)),
		"GET " + session + "/cmd/{command}/logs":  f.inSession(ofCommand((*command).serveLogs)),
		"POST " + session + "/cmd/{command}/kill": f.inSession(ofCommand((*command).serveKill)),
		"POST " + session + "/fs/write":           f.inSession((*machine).serveWrite),
		"POST " + session + "/fs/read":            f.inSession((*machine).serveRead),
		"/":                                       func(http.ResponseWriter, *http.Request) error { return errors.New("no such route") },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { f.serve(w, r, handle) })
	}
	return mux
}

func (f *Fake) serve(w http.ResponseWriter, r *http.Request, handle handler) {
	var err error = errForbidden
	if r.Header.Get("Authorization") == "Bearer "+f.Vercel.Token && r.URL.Query().Get("teamId") == f.Vercel.TeamID {
		err = handle(w, r)
	}
	if err == nil || r.Context().Err() != nil { // a client that hung up may have sent half a request
		return
	}
	answer, expected := errors.AsType[refusal](err)
	if !expected {
		f.t.Errorf("fake Vercel: %s %s: %v", r.Method, r.URL.Path, err)
		answer = refusal{http.StatusBadRequest, "bad_request", err.Error()}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	send(w, object{"error": object{"code": answer.code, "message": answer.message}})
}

type sessionHandler func(*machine, http.ResponseWriter, *http.Request) error

func (f *Fake) inSession(handle sessionHandler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		m, err := f.find(func(m *machine) bool { return m.session == r.PathValue("session") })
		if err != nil {
			return err
		}
		if m.state().Stopped {
			return errStopped
		}
		return handle(m, w, r)
	}
}

func ofCommand(handle func(*command, http.ResponseWriter, *http.Request) error) sessionHandler {
	return func(m *machine, w http.ResponseWriter, r *http.Request) error {
		m.mu.Lock()
		c := m.commands[r.PathValue("command")]
		m.mu.Unlock()
		if c == nil {
			return errors.New("no such command")
		}
		return handle(c, w, r)
	}
}

func (f *Fake) find(wanted func(*machine) bool) (*machine, error) {
	all := f.all()
	i := slices.IndexFunc(all, wanted)
	if i < 0 || all[i].state().Deleted {
		return nil, errNotFound
	}
	return all[i], nil
}

// decode reads a request's JSON, which may have no field that into lacks.
func decode(r *http.Request, into any) error {
	if err := wantType(r, "application/json"); err != nil {
		return err
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func wantType(r *http.Request, want string) error {
	if got := r.Header.Get("Content-Type"); got != want {
		return fmt.Errorf("the content type is %q, not %s", got, want)
	}
	return nil
}

func reply(w http.ResponseWriter, value object) error {
	w.Header().Set("Content-Type", "application/json")
	send(w, value)
	return nil
}

// send writes a line of JSON at once. It fails only if the client has gone.
func send(w http.ResponseWriter, value object) {
	_ = json.NewEncoder(w).Encode(value)
	_ = http.NewResponseController(w).Flush()
}
