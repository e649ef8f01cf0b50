{{- range list "gateway" "office" "table" "dealer" "wallet" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "jiule.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "jiule.selector" (list $ .) | nindent 6 }}
{{- end }}
