// Package tail keeps the end of an output that may have no bound.
package tail

import (
	"strings"
	"sync"
)

// Buffer keeps the last Size bytes that are written to it. Goroutines may share it.
type Buffer struct {
	Size  int
	mutex sync.Mutex
	kept  []byte
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.kept = append(b.kept, p...); len(b.kept) > 2*b.Size {
		b.kept = append(b.kept[:0], b.kept[len(b.kept)-b.Size:]...)
	}
	return len(p), nil
}

// String returns what is kept as text, less the space around it.
func (b *Buffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text()
}

// Drain is String, and also empties b.
func (b *Buffer) Drain() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	text := b.text()
	b.kept = nil
	return text
}

func (b *Buffer) text() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(b.kept[max(0, len(b.kept)-b.Size):]), ""))
}
