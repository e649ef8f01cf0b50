{{/* What the `restricted` level asks of a pod. Takes the root and a user id. */}}
{{- define "jiule.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ index . 1 }}
  runAsGroup: {{ index . 1 }}
  fsGroup: {{ index . 1 }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- with (first .).Values.pods.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with (first .).Values.pods.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- with (first .).Values.pods.affinity }}
affinity: {{ toJson . }}
{{- end }}
{{- with (first .).Values.pods.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* A pod's labels. Takes the root and the component. */}}
{{- define "jiule.podLabels" -}}
{{- $ours := include "jiule.selector" . | fromYaml }}
{{- range $key, $_ := (first .).Values.pods.labels }}
{{- if hasKey $ours $key }}
{{- fail (printf "pods.labels cannot set %s, by which the chart finds its pods" $key) }}
{{- end }}
{{- end }}
{{- merge $ours (first .).Values.pods.labels | toYaml }}
{{- end }}

{{- define "jiule.restricted" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "jiule.image" -}}
{{ .Values.image.repository }}{{ with .Values.image.digest }}@{{ . }}{{ else }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ end }}
{{- end }}

{{/* A container of our image. */}}
{{- define "jiule.container" -}}
image: {{ include "jiule.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{ include "jiule.restricted" . }}
{{- end }}

{{/* One role's database URL. Takes the root and the role. */}}
{{- define "jiule.databaseUrl" -}}
{{- $name := printf "JIULE_%s_DATABASE_URL" (index . 1 | upper) -}}
- name: {{ $name }}
  valueFrom: {secretKeyRef: {name: {{ include "jiule.urls" (first .) | quote }}, key: {{ $name }}}}
{{- end }}

{{- define "jiule.environment" -}}
- {name: JIULE_CONFIG, value: /etc/jiule/settings.yaml}
{{- if .Values.postgresql.authoritySecret }}
- {name: PGSSLROOTCERT, value: /etc/jiule/postgresql.crt}
{{- end }}
{{- with .Values.pods.env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* The settings and certificates of one component. Takes the root and the component. */}}
{{- define "jiule.files" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $authorities := dict "postgresql" $values.postgresql.authoritySecret "kafka" $values.kafka.authoritySecret }}
{{- if $values.grpcTls.enabled }}
{{- $_ := set $authorities "grpc" (required "grpcTls.authoritySecret is needed" $values.grpcTls.authoritySecret) }}
{{- end -}}
- name: files
  projected:
    sources:
      - configMap: {name: {{ include "jiule.name" $root }}-settings}
      {{- range $file, $secret := $authorities }}
      {{- if $secret }}
      - secret: {name: {{ $secret | quote }}, items: [{key: ca.crt, path: {{ $file }}.crt}]}
      {{- end }}
      {{- end }}
      {{- $key := printf "%sSecret" (index . 1) }}
      {{- if and $values.grpcTls.enabled (hasKey $values.grpcTls $key) }}
      - secret:
          name: {{ get $values.grpcTls $key | required (printf "grpcTls.%s is needed" $key) | quote }}
          items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
      {{- end }}
{{- end }}

{{- define "jiule.settings" -}}
{{- $name := include "jiule.name" . }}
{{- $ours := dict "peers" dict "kafka" dict "web" dict }}
{{- range $service, $it := include "jiule.services" . | fromYaml }}
{{- if $it.callers }}
{{- $_ := set $ours.peers $service (list (printf "%s-%s:%d" $name $service (int $it.port))) }}
{{- end }}
{{- end }}
{{- if .Values.kafka.evaluation }}
{{- $_ := set $ours.kafka "servers" (list (printf "%s-kafka:9092" $name)) }}
{{- else if not (dig "kafka" "servers" nil .Values.config) }}
{{- fail "config.kafka.servers is needed without the evaluation broker" }}
{{- end }}
{{- if .Values.kafka.authoritySecret }}
{{- $_ := set $ours.kafka "authority_file" "/etc/jiule/kafka.crt" }}
{{- end }}
{{- if .Values.grpcTls.enabled }}
{{- $_ := set $ours "grpc_tls" (dict "authority_file" "/etc/jiule/grpc.crt" "certificate_file" "/etc/jiule/tls.crt" "key_file" "/etc/jiule/tls.key") }}
{{- end }}
{{- if and .Values.ingress.enabled .Values.ingress.tlsSecret (not (dig "web" "public_url" nil .Values.config)) }}
{{- $_ := set $ours.web "public_url" (printf "https://%s" .Values.ingress.host) }}
{{- end }}
{{- /* Only the cluster's own addresses can reach such a Service, and the players come by its proxy. */}}
{{- $byProxy := and (or .Values.ingress.enabled .Values.httpRoute.enabled) (eq .Values.gateway.service.type "ClusterIP") }}
{{- if and $byProxy (not (hasKey (.Values.config.web | default dict) "trusted_proxies")) }}
{{- $_ := set $ours.web "trusted_proxies" (list "10.0.0.0/8" "172.16.0.0/12" "192.168.0.0/16" "100.64.0.0/10" "fc00::/7") }}
{{- end }}
{{- mergeOverwrite (deepCopy .Values.config) $ours | toYaml }}
{{- end }}
