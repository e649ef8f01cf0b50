{{- if .Values.monitoring.alerts }}
{{- $ours := printf "namespace=%q,jiule_release=%q" .Release.Namespace .Release.Name }}
{{- $labels := printf "labels: {namespace: %q, jiule_release: %q, " .Release.Namespace .Release.Name }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "jiule.metadata" (list . "alerts") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "alerts.yaml" | replace `job=~"jiule.*"` $ours | replace "labels: {" $labels | nindent 2 }}
{{- end }}
