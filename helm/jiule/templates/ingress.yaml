{{- with .Values.ingress }}
{{- if .enabled }}
{{- $timeouts := dict "nginx.ingress.kubernetes.io/proxy-read-timeout" "120" "nginx.ingress.kubernetes.io/proxy-send-timeout" "120" }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "jiule.metadata" (list $ "public") | nindent 2 }}
  annotations: {{ mergeOverwrite $timeouts .annotations | toJson }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls: [{hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}]
  {{- end }}
  rules:
    - host: {{ required "ingress.host is needed" .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ include "jiule.name" $ }}-public, port: {name: http}}}
{{- end }}
{{- end }}
