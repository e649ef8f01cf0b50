apiVersion: v1
kind: Service
metadata:
  {{- include "jiule.metadata" (list . "admin") | nindent 2 }}
spec:
  selector:
    {{- include "jiule.selector" (list . "office") | nindent 4 }}
  ports:
    - {name: admin, port: 8081, targetPort: api}
