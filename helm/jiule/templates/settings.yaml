apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "jiule.metadata" (list . "settings") | nindent 2 }}
data:
  settings.yaml: |
    {{- include "jiule.settings" . | nindent 4 }}
