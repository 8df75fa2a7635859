package sandbox

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestParseEndpoint(t *testing.T) {
	for text, want := range map[string]endpoint{
		"Example.COM.":          {host: "example.com"},
		"*.example.com":         {host: "*.example.com"},
		"example.com:8443":      {"example.com", 8443},
		"2001:DB8::1":           {host: "2001:db8::1"},
		"[2001:db8::1]":         {host: "2001:db8::1"},
		"[::ffff:192.0.2.1]:22": {"192.0.2.1", 22},
	} {
		if got, err := parseEndpoint(text); got != want || err != nil {
			t.Errorf("%q gave %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "*", "*.", "*example.com", "a.*.com", ":443", "example.com:", "example.com:0", "example.com:65536", "example.com:https",
		"https://example.com", "example.com/path", "user@example.com", "a b", "192.0.2.0/24", "bücher.example",
		".example.com", "example..com", "*..example.com",
	} {
		if got, err := parseEndpoint(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestAllows(t *testing.T) {
	list, err := parseAllowlist([]string{"example.com", "*.example.org", "git.example.net:22"})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{
		"example.com:80": true, "EXAMPLE.com.:443": true, "example.com:22": false, "www.example.com:443": false, "example.com.test:443": false,
		"a.example.org:443": true, "a.b.example.org:443": true, "example.org:443": false, "notexample.org:443": false,
		"git.example.net:22": true, "git.example.net:443": false,
	} {
		if target, err := parseEndpoint(address); err != nil || list.allows(target) != want {
			t.Errorf("%s: %v, want allowed to be %t", address, err, want)
		}
	}
}

func TestOnlyAnAddressWithAPortOpensThisMachine(t *testing.T) {
	list, err := parseAllowlist([]string{"localhost", "127.0.0.1", "example.com:5000", "localhost:5001", "192.0.2.1:5002"})
	want := []netip.AddrPort{
		netip.MustParseAddrPort("127.0.0.1:5001"), netip.MustParseAddrPort("[::1]:5001"), netip.MustParseAddrPort("192.0.2.1:5002"),
	}
	if err != nil || !slices.Equal(list.literals, want) {
		t.Errorf("got %v, %v, want %v", list.literals, err, want)
	}
}

func TestIsLocal(t *testing.T) {
	own := []net.Addr{
		&net.IPNet{IP: net.ParseIP("192.0.2.1"), Mask: net.CIDRMask(24, 32)}, &net.IPNet{IP: net.ParseIP("2001:db8::1"), Mask: net.CIDRMask(64, 128)},
	}
	for want, addresses := range map[bool][]string{
		true: {
			"127.0.0.1", "127.8.9.10", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "169.254.1.1", "fe80::1", "224.0.0.1", "255.255.255.255",
			"192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "2001:db8::1%eth0",
		},
		false: {"192.0.2.2", "2001:db8::2", "10.1.2.3"},
	} {
		for _, address := range addresses {
			if isLocal(netip.MustParseAddr(address), own) != want {
				t.Errorf("%s: want local to be %t", address, want)
			}
		}
	}
}

func TestRefusalNamesTheEntryToAdd(t *testing.T) {
	for want, r := range map[string]refusal{
		"add example.com to":    {target: endpoint{"example.com", 443}},
		"add example.com:22 to": {target: endpoint{"example.com", 22}},
		"add 127.0.0.1:5000 to": {target: endpoint{"example.com", 5000}, local: netip.MustParseAddrPort("127.0.0.1:5000")},
	} {
		if !strings.Contains(r.Error(), want) {
			t.Errorf("got %q, want %q in it", r, want)
		}
	}
}

// A list that has the host but not the address is what a name that resolves to this machine comes to.
func TestDialChecksTheAddressOfAListedHost(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := netip.MustParseAddrPort(listener.Addr().String())
	_, err = allowlist{hosts: []endpoint{{"127.0.0.1", address.Port()}}}.dial(t.Context(), address.String())
	if refused, _ := errors.AsType[refusal](err); refused.local != address {
		t.Errorf("got %v, want a refusal of %s", err, address)
	}
}

func TestProxyKeepsClearOfListedPorts(t *testing.T) {
	n, err := newNetwork([]string{"localhost:61080", "127.0.0.1:61081"})
	if err != nil || n.proxy.Port() != 61082 {
		t.Errorf("got %+v, %v", n, err)
	}
}
