package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
)

const (
	firstUnprivilegedPort = 1024
	// firstProxyPort is above the ports that Linux hands out, and unlike any that a repository's tests would choose.
	firstProxyPort = 61080
)

// network is the ways out of a bubblewrap box, each an address on its own loopback.
type network struct {
	allowed allowlist
	proxy   netip.AddrPort
	tunnels map[netip.AddrPort]endpoint // to the listed servers on this machine's loopback
}

func newNetwork(entries []string) (*network, error) {
	allowed, err := parseAllowlist(entries)
	if err != nil {
		return nil, err
	}
	n := &network{allowed: allowed, proxy: netip.AddrPortFrom(localhost, firstProxyPort), tunnels: map[netip.AddrPort]endpoint{}}
	for _, e := range allowed.hosts {
		if ip, _ := e.ip(); ip.IsLoopback() && e.port != 0 {
			if e.port < firstUnprivilegedPort {
				return nil, fmt.Errorf("network: a sandbox cannot relay %s: move that server to port %d or above", e, firstUnprivilegedPort)
			}
			n.tunnels[netip.AddrPortFrom(ip, e.port)] = e
		}
	}
	for n.tunnels[n.proxy] != (endpoint{}) {
		n.proxy = netip.AddrPortFrom(localhost, n.proxy.Port()+1)
	}
	return n, nil
}

// env sends programs to the proxy, except for the box's own loopback.
func (n *network) env() []string {
	env := []string{"NODE_USE_ENV_PROXY=1"}
	for _, variable := range []string{
		"HTTP_PROXY=http://" + n.proxy.String(), "HTTPS_PROXY=http://" + n.proxy.String(), "NO_PROXY=localhost,127.0.0.1,::1",
	} {
		env = append(env, variable, strings.ToLower(variable))
	}
	return env
}

// serve makes a folder in parent with the sockets for one command's relay, and answers on them until stop is called.
// Refusals are written to notices.
func (n *network) serve(ctx context.Context, parent string, notices io.Writer) (sockets string, stop func(), err error) {
	if sockets, err = os.MkdirTemp(parent, "sockets-"); err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	stop = func() {
		cancel()
		_ = os.RemoveAll(sockets) // or else it goes with the box
	}
	listener, err := listen(ctx, sockets, n.proxy)
	if err != nil {
		stop()
		return "", nil, err
	}
	go serveProxy(ctx, listener, n.allowed, notices)
	for address, target := range n.tunnels {
		listener, err := listen(ctx, sockets, address)
		if err != nil {
			stop()
			return "", nil, err
		}
		go forward(ctx, listener, func() (net.Conn, error) { return n.allowed.dial(ctx, target.String()) })
	}
	return sockets, stop, nil
}

// listen makes a socket in folder that lasts as long as ctx. It goes by way of /proc, since a socket's path may have only 107 bytes.
func listen(ctx context.Context, folder string, name netip.AddrPort) (net.Listener, error) {
	dir, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), name)})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // that path will soon mean something else
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	return listener, nil
}
