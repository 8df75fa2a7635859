-- name: WebhookCreate :one
-- Gives no row if the name is taken.
INSERT INTO ops.webhooks (name, url, secret, format, kinds, told_of, created_at)
VALUES (@name, @url, @secret, @format, @kinds, (SELECT coalesce(max(alert_id), 0) FROM ops.alerts), @now)
ON CONFLICT (name) DO NOTHING
RETURNING webhook_id;

-- name: WebhookList :many
SELECT * FROM ops.webhooks ORDER BY name;

-- name: WebhookDelete :one
DELETE FROM ops.webhooks WHERE webhook_id = @webhook_id RETURNING name;

-- name: DeliveryCreateDue :many
-- One for each webhook that has news, unless it has had one lately or still waits for one.
WITH due AS (
    SELECT w.webhook_id, w.told_of, max(a.alert_id) AS last_alert, count(*) AS alerts
    FROM ops.webhooks w JOIN ops.alerts a ON a.alert_id > w.told_of AND (w.kinds = '{}' OR a.kind = ANY (w.kinds))
    WHERE NOT EXISTS (
        SELECT FROM ops.deliveries d WHERE d.webhook_id = w.webhook_id AND d.alerts > 0 AND (d.state = 'pending' OR d.created_at > @lately)
    )
    GROUP BY w.webhook_id
), told AS (
    UPDATE ops.webhooks w SET told_of = due.last_alert FROM due WHERE w.webhook_id = due.webhook_id
)
INSERT INTO ops.deliveries (delivery_id, webhook_id, after_alert, last_alert, alerts, created_at)
SELECT gen_random_uuid(), due.webhook_id, due.told_of, due.last_alert, due.alerts, @now FROM due
RETURNING delivery_id;

-- name: DeliveryCreateTest :one
INSERT INTO ops.deliveries (delivery_id, webhook_id, after_alert, last_alert, alerts, created_at)
SELECT gen_random_uuid(), w.webhook_id, 0, 0, 0, @now FROM ops.webhooks w WHERE w.webhook_id = @webhook_id
RETURNING delivery_id;

-- name: DeliveryGet :one
SELECT sqlc.embed(d), sqlc.embed(w) FROM ops.deliveries d JOIN ops.webhooks w USING (webhook_id) WHERE d.delivery_id = @delivery_id;

-- name: DeliveryListAlerts :many
SELECT a.* FROM ops.delivered_alerts d JOIN ops.alerts a USING (alert_id) WHERE d.delivery_id = @delivery_id ORDER BY a.alert_id LIMIT @row_limit::int;

-- name: DeliveryRecord :exec
UPDATE ops.deliveries SET state = @state, answer = @answer, attempts = attempts + 1 WHERE delivery_id = @delivery_id AND state = 'pending';

-- name: DeliveryGiveUp :exec
-- On those whose job has been lost, which would otherwise hold all later ones back.
UPDATE ops.deliveries SET state = 'failed' WHERE state = 'pending' AND created_at < @before;

-- name: DeliveryList :many
SELECT sqlc.embed(d), w.name FROM ops.deliveries d JOIN ops.webhooks w USING (webhook_id) ORDER BY d.created_at DESC LIMIT @row_limit::int;
