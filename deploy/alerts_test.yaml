# promtool test rules deploy/alerts_test.yaml
rule_files: [helm/remnant/alerts.yaml]

tests:
  - name: a sound service under a long backfill, with one API of two gone, raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="remnant", instance="a"}', values: 1x30}
      - {series: 'up{job="remnant", instance="b"}', values: 0x30}
      - {series: 'remnant_store_up{instance="a", store="postgres"}', values: 1x30}
      - {series: 'remnant_store_up{instance="a", store="qdrant"}', values: 1x27 0 0 0}
      - {series: 'remnant_workers{instance="a", stage="embed"}', values: 2x30}
      - {series: 'remnant_stage_stuck{instance="a", stage="embed"}', values: 0x30}
      - {series: 'remnant_dead_letters{instance="a", stage="embed"}', values: 0x30}
      - {series: 'remnant_backlog_age_seconds{instance="a", stage="embed", lane="bulk"}', values: 9000x30}
      - {series: 'remnant_backlog_age_seconds{instance="a", stage="embed", lane="live"}', values: 2x30}
      - {series: 'remnant_throttled_requests_total{instance="a", reason="rate"}', values: 7x30}
      - {series: 'remnant_http_requests_total{instance="a", route="/x", status="200"}', values: 0+1000x30}
      - {series: 'remnant_http_requests_total{instance="a", route="/x", status="503"}', values: 0+5x30}
      - {series: 'remnant_http_request_duration_seconds_bucket{route="/api/v1/retrieve", le="0.1"}', values: 0+99x30}
      - {series: 'remnant_http_request_duration_seconds_bucket{route="/api/v1/retrieve", le="5"}', values: 0+100x30}
      - {series: 'remnant_http_request_duration_seconds_bucket{route="/api/v1/retrieve", le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: []}

  - name: a scrape job that is missing is an alert
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="RemnantUnreachable"}', value: 1}

  - name: each fault raises one alert, however many APIs report it
    interval: 1m
    input_series:
      - {series: 'up{job="remnant", instance="a"}', values: 0x30}
      - {series: 'up{job="remnant", instance="b"}', values: 0x30}
      - {series: 'remnant_store_up{instance="a", store="postgres"}', values: 0x30}
      - {series: 'remnant_store_up{instance="b", store="postgres"}', values: 1x30}
      - {series: 'remnant_store_up{instance="a", store="graph"}', values: 0x30}
      - {series: 'remnant_store_up{instance="b", store="graph"}', values: 0x30}
      - {series: 'remnant_workers{instance="a", stage="embed"}', values: 0x30}
      - {series: 'remnant_workers{instance="b", stage="embed"}', values: 0x30}
      - {series: 'remnant_stage_stuck{instance="a", stage="parse"}', values: 1x30}
      - {series: 'remnant_stage_stuck{instance="b", stage="parse"}', values: 1x30}
      - {series: 'remnant_dead_letters{instance="a", stage="parse"}', values: 3x30}
      - {series: 'remnant_dead_letters{instance="b", stage="parse"}', values: 3x30}
      - {series: 'remnant_backlog_age_seconds{instance="a", stage="embed", lane="live"}', values: 0+60x30}
      - {series: 'remnant_backlog_age_seconds{instance="b", stage="embed", lane="live"}', values: 0+60x30}
      - {series: 'remnant_throttled_requests_total{instance="a", reason="rate"}', values: 0+9x30}
      - {series: 'remnant_throttled_requests_total{instance="b", reason="rate"}', values: 0+9x30}
      - {series: 'remnant_http_requests_total{instance="a", route="/x", status="200"}', values: 0+100x30}
      - {series: 'remnant_http_requests_total{instance="a", route="/y", status="503"}', values: 0+5x30}
      - {series: 'remnant_http_request_duration_seconds_bucket{route="/api/v1/retrieve", le="0.1"}', values: 0+80x30}
      - {series: 'remnant_http_request_duration_seconds_bucket{route="/api/v1/retrieve", le="5"}', values: 0+100x30}
      - {series: 'remnant_http_request_duration_seconds_bucket{route="/api/v1/retrieve", le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="RemnantUnreachable"}', value: 1}
          - {labels: '{alertname="RemnantPostgresDown"}', value: 1}
          - {labels: '{alertname="RemnantStoreDown"}', value: 1}
          - {labels: '{alertname="RemnantNoWorkers"}', value: 1}
          - {labels: '{alertname="RemnantStageStuck"}', value: 1}
          - {labels: '{alertname="RemnantBacklogOld"}', value: 1}
          - {labels: '{alertname="RemnantDeadLetters"}', value: 1}
          - {labels: '{alertname="RemnantServerErrors"}', value: 1}
          - {labels: '{alertname="RemnantSlowRetrieval"}', value: 1}
          - {labels: '{alertname="RemnantThrottling"}', value: 1}
