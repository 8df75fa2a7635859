package web

import (
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/work/alert"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/views"
	"github.com/runloft/runloft/web/api"
)

func (s *server) alertsPage(c echo.Context, draft alert.Webhook) (templ.Component, error) {
	var filter alert.Filter
	if err := api.BindQuery(c, &filter); err != nil {
		return nil, err
	}
	overview, err := s.Alerts.Overview(c.Request().Context(), actor(c), filter)
	return views.Alerts(overview, filter, draft), err
}

func (s *server) showAlerts(c echo.Context) error {
	page, err := s.alertsPage(c, alert.Webhook{})
	if err != nil {
		return err
	}
	return s.show(c, page)
}

// alertsChanged reports how a change went: with flash, or with err over the draft.
func (s *server) alertsChanged(c echo.Context, err error, draft alert.Webhook, flash views.Flash) error {
	if err != nil {
		return s.refuse(c, err, func() (templ.Component, error) { return s.alertsPage(c, draft) })
	}
	return s.done(c, "/alerts", flash)
}

func (s *server) addWebhook(c echo.Context) error {
	w := alert.Webhook{Name: c.FormValue("name"), URL: c.FormValue("url"), Format: queries.WebhookFormat(c.FormValue("format"))}
	for _, kind := range c.Request().PostForm["kinds"] {
		w.Kinds = append(w.Kinds, alert.Kind(kind))
	}
	secret, err := s.Alerts.Add(c.Request().Context(), actor(c), w)
	flash := views.Flash{Message: "It gets the alerts that are raised from now on. Copy the secret that signs them, which is not shown again.", Secret: secret}
	if w.Format == queries.FormatSlack { // it checks no signature
		flash = views.Flash{Message: "It gets the alerts that are raised from now on. Send a test, to see one arrive."}
	}
	return s.alertsChanged(c, err, w, flash)
}

func webhookID(c echo.Context) int64 {
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64) // anything else is an id that none has
	return id
}

func (s *server) testWebhook(c echo.Context) error {
	sent, err := s.Alerts.Test(c.Request().Context(), actor(c), webhookID(c))
	if err == nil && sent.State != queries.DeliveryDelivered {
		err = fault.Invalid.New("The test did not arrive: %s", sent.Answer)
	}
	return s.alertsChanged(c, err, alert.Webhook{}, views.Flash{Message: "The test has arrived."})
}

func (s *server) removeWebhook(c echo.Context) error {
	err := s.Alerts.Remove(c.Request().Context(), actor(c), webhookID(c))
	return s.alertsChanged(c, err, alert.Webhook{}, views.Flash{Message: "The webhook is removed."})
}
