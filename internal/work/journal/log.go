package journal

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	maxLog  = 64 << 20
	logLife = 14 * 24 * time.Hour
)

// LogPath returns where a run's log is.
func LogPath(dir string, run uuid.UUID) string { return filepath.Join(dir, run.String()+".log") }

// log takes every write, since a full disk or a noisy agent is no reason to end a run.
type log struct {
	mutex sync.Mutex
	file  *os.File
	room  int
}

// OpenLog makes a run's log, and deletes the old logs. Only its owner may read one, because nothing in it is redacted.
func OpenLog(dir string, run uuid.UUID, now time.Time) (io.WriteCloser, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make a log: %w", err)
	}
	entries, _ := os.ReadDir(dir) // the next run tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > logLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	file, err := os.OpenFile(LogPath(dir, run), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("make a log: %w", err)
	}
	return &log{file: file, room: maxLog}, nil
}

func (l *log) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	n, _ := l.file.Write(p[:min(len(p), l.room)])
	l.room -= n
	return len(p), nil
}

func (l *log) Close() error { return l.file.Close() }
