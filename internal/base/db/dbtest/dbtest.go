// Package dbtest gives each test a database of its own, on a real Postgres
// that all test processes of one user share.
package dbtest

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/db/private"
	"github.com/runloft/runloft/internal/base/testenv"
)

// template is this process's migrated database, which tests get copies of.
var template = uniqueName()

// templates has the name of each that this process has made.
var templates sync.Map

// cleanUp undoes what join did, if it has been called.
var cleanUp = func() error { return nil }

// Main is the TestMain of a package that uses this one.
func Main(m *testing.M) {
	code := m.Run()
	if err := cleanUp(); err != nil {
		fmt.Fprintln(os.Stderr, "dbtest:", err)
		code = 1
	}
	os.Exit(code)
}

var join = sync.OnceValues(func() (*private.Cluster, error) {
	ctx := context.Background()
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("runloft-test-%d", os.Getuid()))
	cluster, err := private.Join(ctx, dir, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	templates.Store(template, nil)
	cleanUp = func() (err error) {
		for name := range templates.Range {
			err = errors.Join(err, drop(cluster, name.(string)))
		}
		return errors.Join(err, cluster.Leave())
	}

	// No test crashes this cluster, and waiting for the disk is much of their time. A benchmark measures that wait too.
	durable := flag.Lookup("test.bench").Value.String() != ""
	if err := errors.Join(administer(cluster, fmt.Sprint("ALTER SYSTEM SET fsync = ", durable)), administer(cluster, "SELECT pg_reload_conf()")); err != nil {
		return nil, err
	}
	return cluster, within(cluster, template, func(ctx context.Context, database *db.DB) error { return database.Migrate(ctx) })
})

func within(cluster *private.Cluster, name string, work func(context.Context, *db.DB) error) error {
	ctx := context.Background()
	url, err := cluster.Database(ctx, name)
	if err != nil {
		return err
	}
	database, err := db.Open(ctx, url)
	if err != nil {
		return err
	}
	defer database.Close()
	return work(ctx, database)
}

// Cluster returns the shared Postgres. A test that would harm it joins one of its own.
func Cluster(t testing.TB) *private.Cluster {
	t.Helper()
	cluster, err := join()
	if errors.Is(err, private.ErrNotInstalled) {
		testenv.Missing(t, "Postgres: "+err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

// New returns a migrated database.
func New(t testing.TB) *db.DB {
	t.Helper()
	return openCopy(t, template)
}

// Template returns what is like New, but gives copies of a database that has been filled once.
func Template(fill func(context.Context, *db.DB) error) func(testing.TB) *db.DB {
	name := uniqueName()
	prepare := sync.OnceValue(func() error {
		cluster, _ := join() // Cluster has reported its error
		templates.Store(name, nil)
		return errors.Join(create(cluster, name, template), within(cluster, name, fill))
	})
	return func(t testing.TB) *db.DB {
		t.Helper()
		Cluster(t)
		if err := prepare(); err != nil {
			t.Fatal(err)
		}
		return openCopy(t, name)
	}
}

// EmptyURL returns the URL of a database with nothing in it.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return copyOf(t, "template0")
}

// Open connects to url until the test ends.
func Open(t testing.TB, url string) *db.DB {
	t.Helper()
	database, err := db.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(database.Close)
	return database
}

// openCopy goes through PgBouncer under RUNLOFT_TEST_POOLED=true.
func openCopy(t testing.TB, original string) *db.DB {
	t.Helper()
	url := copyOf(t, original)
	if os.Getenv("RUNLOFT_TEST_POOLED") == "true" {
		url = Pooled(t, url, 20) // the size of its pool by default
	}
	return Open(t, url)
}

func copyOf(t testing.TB, original string) (url string) {
	t.Helper()
	cluster, name := Cluster(t), uniqueName()
	if err := create(cluster, name, original); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(cluster, name); err != nil {
			t.Error(err)
		}
	})
	url, err := cluster.Database(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return url
}

func uniqueName() string { return "test_" + strings.ToLower(rand.Text()) }

func create(cluster *private.Cluster, name, original string) error {
	return administer(cluster, "CREATE DATABASE "+name+" TEMPLATE "+original+" STRATEGY FILE_COPY")
}

func drop(cluster *private.Cluster, name string) error {
	return administer(cluster, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
}

func administer(cluster *private.Cluster, statement string) error {
	ctx := context.Background()
	url, err := cluster.Database(ctx, "postgres")
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
