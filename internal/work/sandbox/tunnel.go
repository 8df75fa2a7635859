package sandbox

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// forward joins each connection that a listener accepts to one that dial makes, until the listener is closed.
func forward(ctx context.Context, listener net.Listener, dial func() (net.Conn, error)) {
	for {
		near, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of files, until some connection ends
			time.Sleep(50 * time.Millisecond)
			continue
		}
		go func() {
			far, err := dial()
			if err != nil {
				_ = near.Close()
				return
			}
			join(ctx, near, far)
		}()
	}
}

// join copies both ways until both have ended, one fails or ctx ends, and closes the connections.
func join(ctx context.Context, a, b net.Conn) {
	hangUp := func() { _, _ = a.Close(), b.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			hangUp()
		}
	}
	var both sync.WaitGroup
	both.Go(func() { pass(a, b) })
	pass(b, a)
	both.Wait()
}
