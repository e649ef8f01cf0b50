{{/*
Short enough for the longest suffix, and for a StatefulSet's revision label. Helm allows a dot, or a
digit first, and a Service's name does not. A name that is changed gets a hash, to keep it apart.
*/}}
{{- define "jiule.name" -}}
{{- if not .Values.signIn }}
{{- fail "these values lack the chart's defaults: use --reset-then-reuse-values in place of --reuse-values" }}
{{- end }}
{{- $name := regexReplaceAll "^([0-9])" (replace "." "-" .Release.Name) "r${1}" -}}
{{- if or (gt (len $name) 36) (ne $name .Release.Name) -}}
{{ trunc 28 $name | trimSuffix "-" }}-{{ sha256sum .Release.Name | trunc 7 }}
{{- else -}}
{{ $name }}
{{- end -}}
{{- end }}

{{- define "jiule.keys" -}}
{{ .Values.existingSecret | default (printf "%s-keys" (include "jiule.name" .)) }}
{{- end }}

{{/* The Secret with each role's database URL. */}}
{{- define "jiule.urls" -}}
{{- if .Values.postgresql.evaluation -}}
{{ include "jiule.keys" . }}
{{- else -}}
{{ required "postgresql.urlSecret is needed without the evaluation server" .Values.postgresql.urlSecret }}
{{- end -}}
{{- end }}

{{/* The helpers below take a list: the root, and then the component. */}}
{{- define "jiule.selector" -}}
app.kubernetes.io/name: jiule
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "jiule.metadata" -}}
{{- $root := first . -}}
name: {{ include "jiule.name" $root }}-{{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "jiule.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{/* Each service: its port, which services call it, and its keys. */}}
{{- define "jiule.services" -}}
gateway:
  port: 8080
  keys: [TOKEN, GATEWAY_TO_TABLE, GATEWAY_TO_WALLET, GATEWAY_TO_DEALER]
  kafka: true
office:
  port: 8081
  keys: [TOKEN, OFFICE_TO_TABLE, OFFICE_TO_WALLET, OFFICE_TO_DEALER]
table:
  port: 7101
  callers: [gateway, office]
  keys: [GATEWAY_TO_TABLE, OFFICE_TO_TABLE, TABLE_TO_WALLET, TABLE_TO_DEALER]
  kafka: true
dealer:
  port: 7102
  callers: [table, gateway, office]
  keys: [DEALER, TABLE_TO_DEALER, GATEWAY_TO_DEALER, OFFICE_TO_DEALER]
wallet:
  port: 7103
  callers: [table, gateway, office]
  keys: [TABLE_TO_WALLET, GATEWAY_TO_WALLET, OFFICE_TO_WALLET]
  kafka: true
audit: {}
{{- end }}
