{{- if .Values.networkPolicy.enabled }}
{{- $services := include "jiule.services" . | fromYaml }}
{{- $all := deepCopy $services }}
{{- if .Values.postgresql.evaluation }}
{{- $_ := set $all "postgresql" (dict "port" 5432 "callers" (keys $services | sortAlpha | concat (list "archive"))) }}
{{- end }}
{{- if .Values.kafka.evaluation }}
{{- $_ := set $all "kafka" (dict "port" 9092 "callers" (list "gateway" "table" "wallet" "kafka")) }}
{{- end }}
{{- $test := list (dict "podSelector" (dict "matchLabels" (include "jiule.selector" (list . "play-a-round") | fromYaml))) }}
{{- $admins := concat .Values.networkPolicy.adminFrom (empty .Values.test.tokenSecret | ternary list $test) }}
{{- range $name, $it := $all }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "jiule.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "jiule.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- if and $it.port (ne $name "office") }}
    - ports: [{port: {{ $it.port }}}]
      {{- with $it.callers }}
      from:
        {{- range . }}
        - podSelector:
            matchLabels:
              {{- include "jiule.selector" (list $ .) | nindent 14 }}
        {{- end }}
      {{- end }}
      {{- if and (eq $name "gateway") $.Values.networkPolicy.publicFrom }}
      from: {{ concat $.Values.networkPolicy.publicFrom $test | toJson }}
      {{- end }}
    {{- end }}
    {{- if hasKey $services $name }}
    - ports: [{port: 9100}]
      from: {{ $.Values.networkPolicy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toJson }}
    {{- end }}
    {{- if and (eq $name "office") $admins }}
    - ports: [{port: {{ $it.port }}}]
      from: {{ toJson $admins }}
    {{- end }}
{{- end }}
{{- end }}
