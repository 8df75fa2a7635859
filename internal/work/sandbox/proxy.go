package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
)

// maxNotices is how many refused hosts one command is told of, and so how many are remembered.
const maxNotices = 100

// proxy is the HTTP proxy of one command.
type proxy struct {
	allowed allowlist
	notices io.Writer // told of refusals too, since many programs hide a proxy's answer

	mu      sync.Mutex
	refused map[string]bool
}

// serveProxy answers on a listener until that is closed. Its tunnels last until ctx ends.
func serveProxy(ctx context.Context, listener net.Listener, allowed allowlist, notices io.Writer) {
	p := &proxy{allowed: allowed, notices: notices, refused: map[string]bool{}}
	quiet := log.New(io.Discard, "", 0) // a command's broken connections are not the worker's news
	transport := &http.Transport{
		DialContext:        func(ctx context.Context, _, address string) (net.Conn, error) { return allowed.dial(ctx, address) },
		DisableCompression: true,
	}
	defer transport.CloseIdleConnections()
	plain := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, err) },
	}
	server := &http.Server{
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    quiet,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodConnect {
				p.connect(ctx, w, r.Host)
				return
			}
			_ = http.NewResponseController(w).EnableFullDuplex() // or an early answer would cut the request short
			plain.ServeHTTP(w, r)
		}),
	}
	_ = server.Serve(listener)
	_ = server.Close()
}

func (p *proxy) connect(ctx context.Context, w http.ResponseWriter, address string) {
	far, err := p.allowed.dial(ctx, address)
	if err != nil {
		p.fail(w, err)
		return
	}
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		p.fail(w, errors.Join(err, far.Close()))
		return
	}
	// If either of these fails, so does join.
	_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	_, _ = io.CopyN(far, buffered, int64(buffered.Reader.Buffered()))
	join(ctx, near, far)
}

func (p *proxy) fail(w http.ResponseWriter, err error) {
	w.Header().Set("Connection", "close") // the request's body may be unread
	refused, ok := errors.AsType[refusal](err)
	if !ok {
		http.Error(w, "runloft: "+err.Error(), http.StatusBadGateway)
		return
	}
	p.mu.Lock()
	if !p.refused[refused.target.host] && len(p.refused) < maxNotices {
		p.refused[refused.target.host] = true
		fmt.Fprintln(p.notices, "runloft:", refused)
	}
	p.mu.Unlock()
	http.Error(w, "runloft: "+refused.Error(), http.StatusForbidden)
}
