package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// endpoint is a host, in lower case, and a port. In a list, the host may be *.domain, and port 0 stands for 80 and 443.
type endpoint struct {
	host string
	port uint16
}

func parseEndpoint(text string) (endpoint, error) {
	var e endpoint
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = strings.Trim(text, "[]")
	} else if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
		e.port = uint16(number)
	} else {
		return e, fmt.Errorf("%q is not host, *.domain or host:port", text)
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		e.host = ip.Unmap().String()
		return e, nil
	}
	e.host = strings.TrimSuffix(strings.ToLower(host), ".")
	for label := range strings.SplitSeq(strings.TrimPrefix(e.host, "*."), ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return e, fmt.Errorf("%q is not host, *.domain or host:port", text)
		}
	}
	return e, nil
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(int(e.port))) }

func (e endpoint) covers(target endpoint) bool {
	domain, wild := strings.CutPrefix(e.host, "*")
	return (e.host == target.host || wild && strings.HasSuffix(target.host, domain)) &&
		(e.port == target.port || e.port == 0 && (target.port == 80 || target.port == 443))
}

// ip returns the address that e's host spells, if it is an address or localhost.
func (e endpoint) ip() (netip.Addr, bool) {
	if e.host == "localhost" {
		return localhost, true
	}
	ip, err := netip.ParseAddr(e.host)
	return ip, err == nil
}

// allowlist is where a box may connect.
type allowlist struct {
	hosts    []endpoint
	literals []netip.AddrPort // the only addresses of this machine and its links that may be dialled
}

func parseAllowlist(entries []string) (list allowlist, err error) {
	for _, entry := range entries {
		e, err := parseEndpoint(entry)
		if err != nil {
			return list, fmt.Errorf("network: %w", err)
		}
		list.hosts = append(list.hosts, e)
		if ip, ok := e.ip(); ok && e.port != 0 {
			list.literals = append(list.literals, netip.AddrPortFrom(ip, e.port))
			if e.host == "localhost" {
				list.literals = append(list.literals, netip.AddrPortFrom(netip.IPv6Loopback(), e.port))
			}
		}
	}
	return list, nil
}

// refusal is the error for a connection that the list does not allow.
type refusal struct {
	target endpoint
	local  netip.AddrPort // set if the host is listed, but this is what it resolved to
}

func (r refusal) Error() string {
	if r.local.IsValid() {
		return fmt.Sprintf("the sandbox may not reach %s, which is local to the worker's machine: "+
			"to allow it, add %s to `network` in ssot/repos.yaml", r.target, r.local)
	}
	entry := r.target.String()
	if (endpoint{host: r.target.host}).covers(r.target) {
		entry = r.target.host
	}
	return fmt.Sprintf("the sandbox may not reach %s: to allow it, add %s to `network` in ssot/repos.yaml", r.target, entry)
}

func (l allowlist) allows(target endpoint) bool {
	return slices.ContainsFunc(l.hosts, func(e endpoint) bool { return e.covers(target) })
}

// dial connects to host:port if it may. It looks up no name that is not listed, since a query can carry data out,
// and it checks each address as it is dialled, since a name can resolve to anything.
func (l allowlist) dial(ctx context.Context, address string) (net.Conn, error) {
	target, err := parseEndpoint(address)
	if err != nil {
		return nil, err
	}
	if !l.allows(target) {
		return nil, refusal{target: target}
	}
	dialer := net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		own, err := net.InterfaceAddrs()
		if err != nil {
			return err
		}
		if isLocal(dialled.Addr(), own) && !slices.Contains(l.literals, dialled) {
			return refusal{target: target, local: dialled}
		}
		return nil
	}}
	return dialer.DialContext(ctx, "tcp", target.String())
}

// isLocal reports whether ip is one of this machine's own, or is loopback, link-local, unspecified or multicast.
func isLocal(ip netip.Addr, own []net.Addr) bool {
	return !ip.Unmap().IsGlobalUnicast() || slices.ContainsFunc(own, func(address net.Addr) bool {
		subnet, ok := address.(*net.IPNet)
		return ok && subnet.IP.Equal(ip.AsSlice())
	})
}
