{{- if not .Values.existingSecret }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "jiule.metadata" (list . "make-keys") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: "-1"
{{- end }}
