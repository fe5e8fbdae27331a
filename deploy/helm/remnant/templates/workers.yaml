{{- range $group, $workers := .Values.workers }}
{{- if $workers }}
{{- $name := printf "%s-worker-%s" (include "remnant.name" $) $group }}
{{- $labels := printf "%s\napp.kubernetes.io/component: worker-%s" (include "remnant.labels" $) $group }}
{{- $replicas := dig "replicas" 1 $workers }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not $.Values.autoscaling.enabled }}
  replicas: {{ $replicas }}
  {{- end }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: 45
      {{- include "remnant.pod" $ | nindent 6 }}
      containers:
        # It has no port to probe. A worker that hangs loses its leases, and drops out of remnant_workers.
        - name: worker
          command: [remnant, worker{{ with $workers.stages }}, --stages, {{ join "," . | quote }}{{ end }}]
          {{- include "remnant.container" $ | nindent 10 }}
          resources: {{ $workers.resources | default $.Values.worker.resources | toJson }}
{{- if $.Values.autoscaling.enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ $name }}
  minReplicaCount: {{ $replicas }}
  maxReplicaCount: {{ dig "maxReplicas" 10 $workers }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "Set autoscaling.prometheusUrl." $.Values.autoscaling.prometheusUrl | quote }}
        threshold: {{ $.Values.autoscaling.streamsPerWorker | quote }}
        {{- $series := printf "{namespace=%q, service=%q, stage=~%q}" $.Release.Namespace (include "remnant.name" $) (join "|" $workers.stages | default ".+") }}
        # The busiest stage decides. Every API reports the same figures, and more workers would not end an outage.
        query: >-
          clamp_min(max(
          sum by (stage) (max by (stage, lane) (remnant_backlog_streams{{ $series }}))
          - max by (stage) (remnant_postponed_streams{{ $series }})
          ), 0)
{{- end }}
{{- end }}
{{- end }}
