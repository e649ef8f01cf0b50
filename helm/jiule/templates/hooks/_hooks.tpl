{{/* A hook's metadata. Takes the root, its name and a weight, by which Helm orders the hooks. */}}
{{- define "jiule.hook" -}}
{{ include "jiule.metadata" . }}
annotations:
  helm.sh/hook: {{ eq (index . 1) "make-keys" | ternary "pre-install,pre-upgrade" "pre-upgrade,pre-rollback" }}
  helm.sh/hook-weight: {{ index . 2 | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  helm.sh/hook-output-log-policy: hook-failed
{{- end }}

{{/* A hook's service account. Takes the root, the hook's name and its rules. */}}
{{- define "jiule.hookAccount" -}}
{{- $metadata := include "jiule.hook" (list (first .) (index . 1) -1) }}
{{- $name := ($metadata | fromYaml).name -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- $metadata | nindent 2 }}
rules:
  {{- index . 2 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote (first .).Release.Namespace }}}
{{- end }}
