{{- with .Values.httpRoute }}
{{- if .enabled }}
{{- $backend := dict "name" (printf "%s-public" (include "jiule.name" $)) "port" $.Values.gateway.service.port }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "jiule.metadata" (list $ "public") | nindent 2 }}
spec:
  parentRefs: {{ .parentRefs | default nil | required "httpRoute.parentRefs is needed" | toJson }}
  hostnames: {{ toJson .hostnames }}
  rules:
    - matches: [{path: {type: Exact, value: /v1/play}}]
      # No limit: a socket is one request.
      timeouts: {request: 0s}
      backendRefs: [{{ toJson $backend }}]
    - backendRefs: [{{ toJson $backend }}]
{{- end }}
{{- end }}
