apiVersion: v1
kind: Pod
metadata:
  {{- include "jiule.metadata" (list . "play-a-round") | nindent 2 }}
    {{- with omit .Values.pods.labels "app.kubernetes.io/version" "app.kubernetes.io/managed-by" }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "jiule.pod" (list . 10001) | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: check
      {{- include "jiule.container" . | nindent 6 }}
      args:
        - check
        - --url=http://{{ include "jiule.name" . }}-public:{{ .Values.gateway.service.port }}
        - --config=/etc/jiule/settings.yaml
      {{- with .Values.test.tokenSecret }}
      env:
        - {name: JIULE_CHECK_FUND, value: "true"}
        - {name: JIULE_ADMIN_URL, value: "http://{{ include "jiule.name" $ }}-admin:8081"}
        - name: JIULE_ADMIN_TOKEN
          valueFrom: {secretKeyRef: {name: {{ quote . }}, key: token}}
      {{- end }}
      resources: {{ toJson .Values.dealer.resources }}
      volumeMounts: [{name: files, mountPath: /etc/jiule, readOnly: true}]
  volumes:
    {{- include "jiule.files" (list . "test") | nindent 4 }}
