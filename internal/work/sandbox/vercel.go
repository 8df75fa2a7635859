package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"
)

// vercelMargin is how long a box outlasts its Lifetime, so that what a run spent can still be read once its time is up.
const vercelMargin = time.Minute

// Vercel makes each box a virtual machine of Vercel Sandbox.
type Vercel struct {
	Token, TeamID, ProjectID string
	Image                    string // with sh and GNU's tools; empty for Vercel's default
	URL                      string // of the API; empty for Vercel's own
}

// vercelOrder asks for a sandbox.
type vercelOrder struct {
	ProjectID     string       `json:"projectId"`
	Image         string       `json:"image,omitempty"`
	Timeout       int64        `json:"timeout"`    // in milliseconds
	Persistent    bool         `json:"persistent"` // sent though false, or Vercel would keep a snapshot of the disk
	NetworkPolicy vercelPolicy `json:"networkPolicy"`
}

// prepareScript makes a box's folders, and tries what the other scripts need of the image.
const prepareScript = markScript + `set -e; mkdir -p "$@"; find . -maxdepth 0 -printf ''; mark 1; grep -q '^Max file locks  *1 ' /proc/self/limits`

// Open implements Executor. It refuses Mounts, and Vercel stops the box soon after Lifetime is over.
func (v Vercel) Open(ctx context.Context, spec Spec) (Box, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	if len(spec.Mounts) > 0 {
		return nil, fmt.Errorf("mount %s: vercel_sandbox cannot see this machine's files: take out `mounts`, and use an image that holds the tools", spec.Mounts[0])
	}
	policy, err := newVercelPolicy(spec.Network)
	if err != nil {
		return nil, err
	}
	timeout := max(spec.Lifetime, 0) + vercelMargin
	box, err := v.create(ctx, vercelOrder{ProjectID: v.ProjectID, Image: v.Image, Timeout: timeout.Milliseconds(), NetworkPolicy: policy})
	if hasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		err = fmt.Errorf("%w; check that VERCEL_TOKEN is valid for VERCEL_TEAM_ID and VERCEL_PROJECT_ID", err)
	}
	if err != nil {
		return nil, fmt.Errorf("make a sandbox: %w", err)
	}
	if _, err := box.script(ctx, prepareScript, box.path("work", Home), box.path("work", Repo), box.path("tmp")); err != nil {
		if _, ran := errors.AsType[scriptFailure](err); ran {
			err = fmt.Errorf("%w; use an image with sh, grep and GNU find, whose user may write to its working folder", err)
		}
		return nil, errors.Join(fmt.Errorf("prepare the sandbox: %w", err), box.Close())
	}
	return box, nil
}

func (v Vercel) check() error {
	var unset []string
	for _, setting := range []struct{ name, value string }{
		{"VERCEL_TOKEN", v.Token}, {"VERCEL_TEAM_ID", v.TeamID}, {"VERCEL_PROJECT_ID", v.ProjectID},
	} {
		if setting.value == "" {
			unset = append(unset, setting.name)
		}
	}
	if unset != nil {
		return fmt.Errorf("vercel_sandbox needs %s in the worker's environment", strings.Join(unset, " and "))
	}
	return nil
}

// create waits for the answer even if ctx ends, since a sandbox whose name we never learn cannot be stopped.
func (v Vercel) create(ctx context.Context, order vercelOrder) (*vercelBox, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := outlast(ctx)
	defer cancel()
	api := vercelAPI{url: cmp.Or(strings.TrimSuffix(v.URL, "/"), "https://api.vercel.com"), token: v.Token, team: v.TeamID}
	var made struct {
		Sandbox struct{ Name string }
		Session struct{ ID, Cwd string }
	}
	if err := api.call(ctx, post("/v3/sandboxes", order).once(), &made); err != nil {
		return nil, err
	}
	if made.Sandbox.Name == "" || made.Session.ID == "" || !path.IsAbs(made.Session.Cwd) {
		return nil, errors.New("the answer from Vercel describes no sandbox")
	}
	return &vercelBox{
		lifecycle: newLifecycle(), api: api, dir: path.Join(made.Session.Cwd, "runloft"),
		sandbox: "/v2/sandboxes/" + url.PathEscape(made.Sandbox.Name) + "?projectId=" + url.QueryEscape(v.ProjectID),
		session: "/v2/sandboxes/sessions/" + url.PathEscape(made.Session.ID),
	}, nil
}

// vercelPolicy is where a sandbox may connect. It has no place for ports.
type vercelPolicy struct {
	Mode    string   `json:"mode,omitempty"`
	Allow   []string `json:"allow,omitempty"`
	Subnets struct {
		Allow []netip.Prefix `json:"allow"`
	} `json:"subnets,omitzero"`
}

func newVercelPolicy(entries []string) (policy vercelPolicy, err error) {
	allowed, err := parseAllowlist(entries)
	if err != nil {
		return policy, err
	}
	if len(entries) == 0 {
		policy.Mode = "deny-all"
	}
	for i, e := range allowed.hosts {
		switch ip, literal := e.ip(); {
		case !literal:
			policy.Allow = append(policy.Allow, e.host)
		case ip.IsGlobalUnicast():
			policy.Subnets.Allow = append(policy.Subnets.Allow, netip.PrefixFrom(ip, ip.BitLen()))
		default:
			return policy, fmt.Errorf("network: vercel_sandbox cannot reach %s, which is local to the worker's machine: take it out, or use the local sandbox", entries[i])
		}
	}
	return policy, nil
}

type vercelBox struct {
	*lifecycle
	api              vercelAPI
	sandbox, session string // their paths in the API
	dir              string // in the virtual machine; holds work, tmp, and input that a command is about to read
}

func (b *vercelBox) path(names ...string) string { return path.Join(b.dir, path.Join(names...)) }

func (b *vercelBox) Close() error {
	return b.end(func() error {
		ctx, cancel := outlast(context.Background())
		defer cancel()
		_ = b.api.call(ctx, post(b.session+"/stop", nil), nil) // it may have timed out, and deleting is what counts
		err := b.api.call(ctx, vercelRequest{method: http.MethodDelete, path: b.sandbox}, nil)
		if hasStatus(err, http.StatusNotFound, http.StatusGone) {
			return nil
		}
		return err
	})
}
