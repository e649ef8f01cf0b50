{{- if not .Values.existingSecret }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "jiule.metadata" (list . "make-keys") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-weight: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "jiule.name" . }}-make-keys}
subjects:
  - {kind: ServiceAccount, name: {{ include "jiule.name" . }}-make-keys, namespace: {{ quote .Release.Namespace }}}
{{- end }}
