{{- if .Values.archive.enabled }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "jiule.metadata" (list . "archive") | nindent 2 }}
spec:
  schedule: {{ quote .Values.archive.schedule }}
  # The pre-upgrade hook suspends it while it stops the last release.
  suspend: false
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        metadata:
          labels:
            {{- include "jiule.podLabels" (list . "archive") | nindent 12 }}
        spec:
          {{- include "jiule.pod" (list . 10001) | nindent 10 }}
          automountServiceAccountToken: false
          restartPolicy: Never
          containers:
            - name: archive
              {{- include "jiule.container" . | nindent 14 }}
              args: [archive, --to=/archive, --older-than-days={{ .Values.archive.olderThanDays }}{{ if .Values.archive.withProofs }}, --with-proofs{{ end }}]
              env:
                {{- include "jiule.environment" . | nindent 16 }}
                {{- include "jiule.databaseUrl" (list . "wallet") | nindent 16 }}
                {{- include "jiule.databaseUrl" (list . "audit") | nindent 16 }}
                {{- if .Values.archive.withProofs }}
                {{- include "jiule.databaseUrl" (list . "dealer") | nindent 16 }}
                {{- include "jiule.databaseUrl" (list . "table") | nindent 16 }}
                {{- end }}
              resources: {{ toJson .Values.audit.resources }}
              volumeMounts:
                - {name: files, mountPath: /etc/jiule, readOnly: true}
                - {name: archive, mountPath: /archive}
                {{- with .Values.pods.volumeMounts }}
                {{- toYaml . | nindent 16 }}
                {{- end }}
          volumes:
            {{- include "jiule.files" (list . "archive") | nindent 12 }}
            {{- with .Values.pods.volumes }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
            - name: archive
              persistentVolumeClaim: {claimName: {{ required "archive.claim is needed" .Values.archive.claim | quote }}}
{{- end }}
