{{- range $name, $it := include "jiule.services" . | fromYaml }}
---
# Headless, so that gRPC clients and Prometheus see each replica.
apiVersion: v1
kind: Service
metadata:
  {{- include "jiule.metadata" (list $ $name) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "jiule.selector" (list $ $name) | nindent 4 }}
  ports:
    - {name: ops, port: 9100, targetPort: ops}
    {{- if $it.callers }}
    - {name: grpc, port: {{ $it.port }}, targetPort: api}
    {{- end }}
{{- if $it.callers }}
---
# Its address never changes, so callers turn to it while DNS still lists pods that have gone.
apiVersion: v1
kind: Service
metadata:
  {{- include "jiule.metadata" (list $ (printf "%s-any" $name)) | nindent 2 }}
spec:
  selector:
    {{- include "jiule.selector" (list $ $name) | nindent 4 }}
  ports:
    - {name: grpc, port: {{ $it.port }}, targetPort: api}
{{- end }}
{{- end }}
