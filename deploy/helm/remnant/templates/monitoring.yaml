{{- if .Values.monitoring.enabled }}
{{- $labels := merge (include "remnant.labels" . | fromYaml) .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "remnant.name" . }}
  labels: {{ toJson $labels }}
spec:
  # The rules expect job="remnant".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "remnant.labels" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: 15s
      authorization:
        credentials: {name: {{ .Values.secretName | quote }}, key: REMNANT_METRICS_KEY}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "remnant.name" . }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
