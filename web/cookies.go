package web

import (
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/views"
)

// Keys of a session's values.
const (
	signInKey = "sign-in"
	flashKey  = "flash"
)

const (
	preferencesCookie = "runloft_preferences"
	preferencesMaxAge = 365 * 24 * 60 * 60
)

// cookies keeps a browser's session, signed and encrypted. It holds only the
// secret of a sign-in, so that the database decides whether that still stands.
type cookies struct {
	store *sessions.CookieStore
	name  string
}

func newCookies(settings queries.Settings, baseURL string) cookies {
	keys := sha512.Sum512(settings.CookieKey)
	store := sessions.NewCookieStore(keys[:32], keys[32:])
	store.Options = &sessions.Options{Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(baseURL, "https:")}
	store.MaxAge(int(auth.SignInLifetime.Seconds()))
	if settings.Demo {
		// Browsers share cookies across ports, and a demo must not sign anyone out.
		return cookies{store: store, name: "runloft_demo"}
	}
	return cookies{store: store, name: "runloft"}
}

func (k cookies) session(c echo.Context) *sessions.Session {
	session, _ := k.store.Get(c.Request(), k.name) // one that cannot be read comes back empty
	return session
}

func (k cookies) get(c echo.Context, key string) string {
	value, _ := k.session(c).Values[key].(string)
	return value
}

func (k cookies) set(c echo.Context, key, value string) error {
	session := k.session(c)
	session.Values[key] = value
	if err := session.Save(c.Request(), c.Response()); err != nil {
		return fmt.Errorf("save the session: %w", err)
	}
	return nil
}

func (k cookies) signIn(c echo.Context) string { return k.get(c, signInKey) }

func (k cookies) setSignIn(c echo.Context, secret string) error { return k.set(c, signInKey, secret) }

// setFlash leaves a message for the next page.
func (k cookies) setFlash(c echo.Context, flash views.Flash) error {
	encoded, err := json.Marshal(flash)
	if err != nil {
		return err
	}
	return k.set(c, flashKey, string(encoded))
}

// takeFlash returns the message that was left for this page, and forgets it.
// A page that refreshes itself in another tab does not take it.
func (k cookies) takeFlash(c echo.Context) (flash views.Flash, err error) {
	encoded := k.get(c, flashKey)
	if encoded == "" || isScripted(c) {
		return flash, nil
	}
	if err := json.Unmarshal([]byte(encoded), &flash); err != nil {
		return flash, err
	}
	return flash, k.set(c, flashKey, "")
}

// isScripted reports whether a page has asked for a part of itself.
func isScripted(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }

func (k cookies) preferences(c echo.Context) views.Preferences {
	cookie, err := c.Cookie(preferencesCookie)
	if err != nil {
		return views.Preferences{}
	}
	values, _ := url.ParseQuery(cookie.Value)
	return views.Preferences{Theme: values.Get("theme"), Shortcuts: values.Get("shortcuts")}
}

func (k cookies) setPreferences(c echo.Context, p views.Preferences) {
	options := *k.store.Options
	options.MaxAge = preferencesMaxAge
	c.SetCookie(sessions.NewCookie(preferencesCookie, url.Values{"theme": {p.Theme}, "shortcuts": {p.Shortcuts}}.Encode(), &options))
}
