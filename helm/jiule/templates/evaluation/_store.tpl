{{/* The start of a single-pod StatefulSet, up to its pod's spec. Takes the root, a name and a user. */}}
{{- define "jiule.store" -}}
{{- $root := first . }}
{{- $values := get $root.Values (index . 1) -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "jiule.metadata" . | nindent 2 }}
spec:
  serviceName: {{ include "jiule.name" $root }}-{{ index . 1 }}
  selector:
    matchLabels:
      {{- include "jiule.selector" . | nindent 6 }}
  # These claims outlive the release.
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $values.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ $values.size }}}}
  template:
    metadata:
      labels:
        {{- include "jiule.podLabels" . | nindent 8 }}
    spec:
      {{- include "jiule.pod" (list $root (index . 2)) | nindent 6 }}
      automountServiceAccountToken: false
{{- end }}
