{{- range $name, $port := dict "postgresql" 5432 "kafka" 9092 }}
{{- if (get $.Values $name).evaluation }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "jiule.metadata" (list $ $name) | nindent 2 }}
spec:
  selector:
    {{- include "jiule.selector" (list $ $name) | nindent 4 }}
  ports: [{name: {{ $name }}, port: {{ $port }}}]
{{- end }}
{{- end }}
