apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "remnant.name" . }}-migrate
  labels: {{- include "remnant.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 4
  template:
    metadata:
      labels:
        {{- include "remnant.labels" . | nindent 8 }}
        app.kubernetes.io/component: migrate
    spec:
      restartPolicy: Never
      {{- include "remnant.pod" . | nindent 6 }}
      containers:
        - name: migrate
          command: [remnant, migrate]
          {{- include "remnant.container" . | nindent 10 }}
          resources: {{ toJson .Values.worker.resources }}
