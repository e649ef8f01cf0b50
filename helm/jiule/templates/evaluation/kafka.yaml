{{- if .Values.kafka.evaluation }}
{{ include "jiule.store" (list . "kafka" 1000) }}
      containers:
        - name: kafka
          image: {{ quote .Values.kafka.image }}
          {{- include "jiule.restricted" . | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              cat > /tmp/server.properties <<END
              process.roles=broker,controller
              node.id=1
              controller.quorum.voters=1@127.0.0.1:9093
              controller.listener.names=CONTROLLER
              listeners=PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
              advertised.listeners=PLAINTEXT://{{ include "jiule.name" . }}-kafka.{{ .Release.Namespace }}.svc:9092
              log.dirs=/var/lib/kafka/data/log
              log.cleaner.dedupe.buffer.size=2097152
              auto.create.topics.enable=false
              offsets.topic.replication.factor=1
              END
              export CLASSPATH='/opt/kafka/libs/*' JAVA_TOOL_OPTIONS='-Xmx512m -Dlog4j2.level=WARN'
              # The id follows from the release's name, so a new install fits the old volume.
              java kafka.tools.StorageTool format --ignore-formatted -c /tmp/server.properties \
                -t {{ sha256sum .Release.Name | trunc 21 }}A
              exec java kafka.Kafka /tmp/server.properties
          ports: [{name: kafka, containerPort: 9092}]
          readinessProbe:
            tcpSocket: {port: kafka}
            periodSeconds: 2
          resources: {{ toJson .Values.kafka.resources }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/kafka/data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
{{- end }}
