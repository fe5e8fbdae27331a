{{- $labels := printf "%s\napp.kubernetes.io/component: api" (include "remnant.labels" .) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "remnant.name" . }}-api
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .Values.api.replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "remnant.pod" . | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
      containers:
        - name: api
          command: [remnant, api]
          {{- include "remnant.container" . | nindent 10 }}
          resources: {{ toJson .Values.api.resources }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /api/v1/ping, port: http}
            periodSeconds: 2
            failureThreshold: 90
          # It asks no store, so that an outage restarts nothing.
          livenessProbe:
            httpGet: {path: /api/v1/ping, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Requests still come until the Service has dropped the pod.
            preStop:
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "remnant.name" . }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "remnant.name" . }}-api
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
