image:
  # Required. Build deploy/Dockerfile and push it to a registry of yours.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullSecrets: []

# Required. A Secret that exists already, with REMNANT_DATABASE_URL, REMNANT_REDIS_URL, REMNANT_SERVICE_KEY,
# REMNANT_METRICS_KEY and any other setting that is secret.
secretName: ""

# The other REMNANT_* settings, for every process.
settings: {}

# For every pod, such as a private authority's certificate.
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []

api:
  replicas: 2
  resources:
    requests: {cpu: "1", memory: 512Mi}
    limits: {memory: 2Gi}

# A Deployment for each entry. With no `stages`, its workers run them all.
workers:
  all:
    stages: []
    replicas: 2
    # Used with autoscaling, when `replicas` is the least.
    maxReplicas: 10

worker:
  resources:
    requests: {cpu: "1", memory: 512Mi}
    limits: {memory: 2Gi}

# Scales workers on the backlog. Needs KEDA, and a Prometheus that scrapes the API.
autoscaling:
  enabled: false
  prometheusUrl: ""
  # A stream is one job at a time, so waiting streams, not events, say how many workers are of use.
  streamsPerWorker: 8

# A ServiceMonitor and the alert rules. Needs the Prometheus Operator.
monitoring:
  enabled: false
  # Those by which your Prometheus selects the two.
  labels: {}
