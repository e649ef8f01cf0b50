{{- if .Values.postgresql.evaluation }}
{{- if .Values.existingSecret }}
{{- fail "existingSecret cannot be used with postgresql.evaluation, whose passwords the chart makes" }}
{{- end }}
{{ include "jiule.store" (list . "postgresql" 999) }}
      containers:
        - name: postgresql
          image: {{ quote .Values.postgresql.image }}
          {{- include "jiule.restricted" . | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              cd /var/lib/postgresql
              # A pod that is deleted by force lives on for a moment. PostgreSQL's own lock file does
              # not see into another container, and two servers on one volume lose commits.
              exec 9> lock
              flock 9
              if [ ! -d jiule ]; then
                rm -rf new
                initdb -D new -U postgres --pwfile /keys/POSTGRES_PASSWORD -A scram-sha-256 -E UTF8 --no-locale
                echo 'host all all all scram-sha-256' >> new/pg_hba.conf
                echo 'CREATE DATABASE jiule' | postgres --single -D new -c exit_on_error=on postgres
                mv new jiule
              fi
              chmod 700 jiule
              # At every start, since a volume that was kept may lack a later release's roles.
              postgres --single -D jiule -c exit_on_error=on jiule < /keys/roles.sql
              exec postgres -D jiule -h '*' -k /tmp -N 300 -c dynamic_shared_memory_type=mmap
          ports: [{name: sql, containerPort: 5432}]
          readinessProbe:
            exec: {command: [pg_isready, -h, 127.0.0.1, -U, postgres]}
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{ toJson .Values.postgresql.resources }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: keys, mountPath: /keys, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: keys
          secret:
            secretName: {{ include "jiule.keys" . }}
            items: [{key: POSTGRES_PASSWORD, path: POSTGRES_PASSWORD}, {key: roles.sql, path: roles.sql}]
{{- end }}
