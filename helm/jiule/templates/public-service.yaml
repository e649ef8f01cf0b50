apiVersion: v1
kind: Service
metadata:
  {{- include "jiule.metadata" (list . "public") | nindent 2 }}
  {{- with .Values.gateway.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.gateway.service.type }}
  {{- if ne .Values.gateway.service.type "ClusterIP" }}
  # Keeps players' addresses, which the limits count by.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "jiule.selector" (list . "gateway") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.gateway.service.port }}, targetPort: api}
