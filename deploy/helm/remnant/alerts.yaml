# Prometheus rules, for a scrape job named remnant.
# Every API process reports the whole installation, so each rule takes the maximum over them before any sum.
groups:
  - name: remnant
    rules:
      - alert: RemnantUnreachable
        expr: max without (instance, pod) (up{job="remnant"}) == 0 or absent(up{job="remnant"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No API process answers the scrape. Check that one runs, and REMNANT_METRICS_KEY.
      - alert: RemnantPostgresDown
        expr: min without (instance, pod) (remnant_store_up{store="postgres"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Postgres cannot be reached, so requests get 503.
      - alert: RemnantStoreDown
        expr: min without (instance, pod) (remnant_store_up{store!="postgres"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store {{ $labels.store }} cannot be reached. Writes succeed, and the service is degraded.
      - alert: RemnantNoWorkers
        expr: max without (instance, pod) (remnant_workers) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No live worker runs the {{ $labels.stage }} stage.
      - alert: RemnantStageStuck
        expr: max without (instance, pod) (remnant_stage_stuck) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.stage }} stage has work and makes no progress. Run remnant doctor.
      - alert: RemnantBacklogOld
        expr: max without (instance, pod) (remnant_backlog_age_seconds{lane="live"}) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Live writes wait over five minutes for the {{ $labels.stage }} stage. Add workers.
      - alert: RemnantDeadLetters
        expr: max without (instance, pod) (remnant_dead_letters) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} stage has set events aside. Run remnant dead-letters list.
      - alert: RemnantServerErrors
        expr: |
          sum without (method, route, status) (max without (instance, pod) (rate(remnant_http_requests_total{status=~"5.."}[5m])))
          / sum without (method, route, status) (max without (instance, pod) (rate(remnant_http_requests_total[5m])))
          > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of requests fail with a 5xx status.
      - alert: RemnantSlowRetrieval
        expr: |
          histogram_quantile(0.95, max without (instance, pod) (
            rate(remnant_http_request_duration_seconds_bucket{route="/api/v1/retrieve"}[5m])
          )) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One retrieval in twenty takes over a second.
      - alert: RemnantThrottling
        expr: max without (instance, pod) (rate(remnant_throttled_requests_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Requests keep getting 429, at the {{ $labels.reason }} limit.
