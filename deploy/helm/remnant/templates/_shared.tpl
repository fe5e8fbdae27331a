{{- define "remnant.name" -}}
{{- ternary .Release.Name (printf "%s-remnant" .Release.Name) (contains "remnant" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "remnant.labels" -}}
app.kubernetes.io/name: remnant
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "remnant.pod" -}}
automountServiceAccountToken: false
# A Service named remnant would otherwise set REMNANT_PORT to a URL.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
volumes: {{ append .Values.volumes (dict "name" "tmp" "emptyDir" dict) | toJson }}
{{- end }}

{{- define "remnant.container" -}}
{{- $own := dict "REMNANT_API_URL" (printf "http://%s:8080" (include "remnant.name" .)) "REMNANT_PORT" "8080" -}}
image: "{{ required "Set image.repository." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts: {{ append .Values.volumeMounts (dict "name" "tmp" "mountPath" "/tmp") | toJson }}
envFrom:
  - secretRef:
      name: {{ required "Set secretName." .Values.secretName | quote }}
env:
{{- range $name, $value := merge $own .Values.settings }}
  - name: {{ $name }}
    {{- /* Helm would print a large number with an exponent. */}}
    value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- end }}
