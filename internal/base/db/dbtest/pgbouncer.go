package dbtest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/testenv"
)

// Transactions take turns among the sessions that the pool has opened. It opens a second only once two overlap.
const pgBouncerSettings = `
[databases]
* = host=%s port=%d user=%s

[pgbouncer]
unix_socket_dir = %s
auth_type = any
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
log_connections = 0
log_disconnections = 0
`

// Pooled returns the URL of a test's database behind a PgBouncer in transaction mode, with so many connections to it.
func Pooled(t testing.TB, url string, connections int) string {
	t.Helper()
	program := testenv.Program(t, "pgbouncer", "/usr/sbin/pgbouncer")
	postgres, err := pgconn.ParseConfig(url)
	expect.NoError(t, err)
	dir, err := os.MkdirTemp("", "runloft-pgbouncer-") //nolint:usetesting // another user may not enter the test's own
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, os.RemoveAll(dir)) })
	settings := filepath.Join(dir, "pgbouncer.ini")
	expect.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, pgBouncerSettings, postgres.Host, postgres.Port, postgres.User, dir, connections), 0o644))

	var log bytes.Buffer
	command := exec.CommandContext(context.Background(), program, settings) // it must outlast the servers, which cleanups stop
	command.Stderr = &log
	if os.Geteuid() == 0 { // which it refuses, as Postgres does
		cluster, err := os.Stat(postgres.Host)
		expect.NoError(t, err)
		owner := cluster.Sys().(*syscall.Stat_t)
		expect.NoError(t, os.Chown(dir, int(owner.Uid), int(owner.Gid)))
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	expect.NoError(t, command.Start())
	t.Cleanup(func() {
		if _, _ = command.Process.Kill(), command.Wait(); t.Failed() {
			t.Logf("PgBouncer's log:\n%s", &log)
		}
	})

	pooled := fmt.Sprintf("postgres://%s@/%s?host=%s&port=6432", postgres.User, postgres.Database, dir)
	expect.Eventually(t, "PgBouncer answers", func() bool {
		conn, err := pgconn.Connect(t.Context(), pooled)
		return err == nil && conn.Close(t.Context()) == nil
	})
	return pooled
}
