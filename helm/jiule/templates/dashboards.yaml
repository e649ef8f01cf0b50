{{- if .Values.monitoring.dashboards }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "jiule.metadata" (list . "dashboards") | nindent 2 }}
    grafana_dashboard: "1"
data:
  {{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
  jiule-{{ base $path }}: {{ $.Files.Get $path | quote }}
  {{- end }}
{{- end }}
