package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/views"
)

func sendToSignIn(c echo.Context) error {
	if isScripted(c) {
		c.Response().Header().Set("HX-Refresh", "true")
		return c.NoContent(http.StatusUnauthorized)
	}
	target := "/sign-in"
	if request := c.Request(); request.Method == http.MethodGet && request.URL.RequestURI() != "/" {
		target += "?" + url.Values{"next": {request.URL.RequestURI()}}.Encode()
	}
	return c.Redirect(http.StatusSeeOther, target)
}

// localPath returns next if it stays on this server, and otherwise the overview.
func localPath(next string) string {
	_, err := url.Parse(next) // it refuses the control characters that browsers would drop
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

func (s *server) showSignIn(c echo.Context) error {
	return s.show(c, views.SignIn("", c.QueryParam("next")))
}

func (s *server) signIn(c echo.Context) error {
	name, next := c.FormValue("name"), c.FormValue("next")
	secret, err := s.Auth.SignIn(c.Request().Context(), auth.Attempt{Name: name, Password: c.FormValue("password"), Address: c.RealIP()})
	if err != nil {
		return s.refuse(c, err, ready(views.SignIn(name, next)))
	}
	return s.enter(c, secret, localPath(next))
}

func (s *server) showLink(c echo.Context) error {
	user, err := s.Auth.LinkUser(c.Request().Context(), c.Param("secret"))
	if err != nil {
		return s.refuse(c, err, ready(views.SignIn("", "")))
	}
	return s.show(c, views.Welcome(user))
}

func (s *server) useLink(c echo.Context) error {
	ctx, link := c.Request().Context(), c.Param("secret")
	secret, err := s.Auth.UseLink(ctx, link, c.FormValue("password"), c.RealIP())
	if fault.CodeOf(err) == fault.Invalid {
		return s.refuse(c, err, func() (templ.Component, error) {
			user, err := s.Auth.LinkUser(ctx, link)
			return views.Welcome(user), err
		})
	}
	if err != nil {
		return s.refuse(c, err, ready(views.SignIn("", "")))
	}
	return s.enter(c, secret, "/")
}

func (s *server) enter(c echo.Context, secret, path string) error {
	if err := s.cookies.setSignIn(c, secret); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, path)
}

func (s *server) signOut(c echo.Context) error {
	if err := s.Auth.SignOut(c.Request().Context(), actor(c), s.cookies.signIn(c)); err != nil {
		return err
	}
	return s.done(c, "/sign-in", views.Flash{Message: "You are signed out."})
}
