// Package apptest runs the whole of Runloft inside a test, on a database of
// its own and a clock that the test moves. Its users need dbtest.Main.
package apptest

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/db/dbtest"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/testenv"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/rollout"
	"github.com/runloft/runloft/internal/cli/app"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web"
	"github.com/runloft/runloft/web/api"
)

// BuiltIn is the built-in registry, read from the checkout.
var BuiltIn = registry.Folder{FS: os.DirFS(testenv.Checkout())}

// App is a server with the built-in registry, and no users or runs.
type App struct {
	api.Services
	URL    string
	Router *echo.Echo
	t      testing.TB
	clock  *atomic.Int64 // in microseconds, which is what Postgres keeps
	tick   atomic.Int64  // what each look at the clock adds to it
}

func noon() time.Time { return time.Now().UTC().Truncate(24 * time.Hour).Add(12 * time.Hour) }

var newDatabase = dbtest.Template(func(ctx context.Context, database *db.DB) error {
	_, err := app.Wire(database, BuiltIn, noon).Rollout.Start(ctx, registry.Files{}, nil)
	return err
})

// New starts an App. Its clock stands still, at noon UTC today.
func New(t testing.TB) *App {
	t.Helper()
	clock := new(atomic.Int64)
	clock.Store(noon().UnixMicro())
	return start(t, newDatabase(t), clock)
}

// Twin starts another server on the same database and clock.
func (a *App) Twin() *App {
	a.t.Helper()
	return start(a.t, a.DB, a.clock)
}

func start(t testing.TB, database *db.DB, clock *atomic.Int64) *App {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	a := &App{URL: "http://" + server.Listener.Addr().String(), t: t, clock: clock}
	a.Services = app.Wire(database, BuiltIn, a.Now)

	_, err := a.Registry.Live(t.Context(), database.Queries)
	expect.NoError(t, err)
	a.Router, err = web.New(t.Context(), web.Config{
		Services: a.Services, BaseURL: a.URL, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	expect.NoError(t, err)
	server.Config.Handler = a.Router
	server.Start()
	return a
}

// Now is the time as the app sees it.
func (a *App) Now() time.Time { return time.UnixMicro(a.clock.Add(a.tick.Load())).UTC() }

// Wait moves the clock on, at once.
func (a *App) Wait(d time.Duration) { a.clock.Add(d.Microseconds()) }

// Hurry has the clock move on each time that it is read.
func (a *App) Hurry(d time.Duration) { a.tick.Store(d.Microseconds()) }

// Submit syncs or proposes a team's registry, as a pipeline with no owner.
func (a *App) Submit(s rollout.Submission) rollout.Outcome {
	a.t.Helper()
	s.Format = rollout.Format
	outcome, err := a.Rollout.Submit(a.t.Context(), auth.Actor{Name: "pipeline", Role: queries.RoleCI}, s)
	expect.NoError(a.t, err)
	return outcome
}

// Approve approves the pending review of a change.
func (a *App) Approve(c rollout.Change) {
	a.t.Helper()
	_, err := a.Reviews.Decide(a.t.Context(), auth.Console, c.ReviewID, review.Decision{Choice: review.Approve, Hash: c.Hash, Rationale: "Looks right."})
	expect.NoError(a.t, err)
}

// Sync puts a team's registry in force, approving whatever needs that. Without files it declares nothing.
func (a *App) Sync(files registry.Files) {
	a.t.Helper()
	if len(files) == 0 {
		files = registry.Files{registry.SkillsFile: []byte("skills: []")}
	}
	for _, change := range a.Submit(rollout.Submission{Files: files}).Changes {
		if change.Result == rollout.Pending {
			a.Approve(change)
		}
	}
}

// CatchUp sets the clock to the real time, which is that of a program that the test runs.
func (a *App) CatchUp() { a.Wait(time.Since(a.Now())) }
