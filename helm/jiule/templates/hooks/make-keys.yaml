{{- define "jiule.makeKeysRules" -}}
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], verbs: [get, patch], resourceNames: [{{ include "jiule.keys" . }}]}
{{- end }}
{{- if not .Values.existingSecret }}
{{ include "jiule.hookAccount" (list . "make-keys" (include "jiule.makeKeysRules" .)) }}
---
# Keys are made in the cluster, not in a template, so that every render is the same.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "jiule.hook" (list . "make-keys" 0) | nindent 2 }}
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "jiule.podLabels" (list . "make-keys") | nindent 8 }}
    spec:
      {{- include "jiule.pod" (list . 10001) | nindent 6 }}
      serviceAccountName: {{ include "jiule.name" . }}-make-keys
      restartPolicy: Never
      containers:
        - name: make-keys
          {{- include "jiule.container" . | nindent 10 }}
          args:
            - secrets
            - --kubernetes={{ include "jiule.keys" . }}
            - --postgres={{ include "jiule.name" . }}-postgresql:5432
          resources: {{ toJson .Values.dealer.resources }}
{{- end }}
