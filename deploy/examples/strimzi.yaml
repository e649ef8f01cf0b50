# Three brokers with TLS and SCRAM. Strimzi makes the Secrets that values-production.yaml names:
# jiule (the user's password) and jiule-cluster-ca-cert. The services create their own topics.
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: jiule}
spec:
  replicas: 3
  roles: [controller, broker]
  storage: {type: persistent-claim, size: 100Gi, deleteClaim: false}
  template:
    persistentVolumeClaim:
      metadata:
        annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: jiule
spec:
  kafka:
    listeners:
      - {name: tls, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
    authorization: {type: simple}
    config: {min.insync.replicas: 2, auto.create.topics.enable: false}
  entityOperator:
    userOperator: {}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: jiule
  labels: {strimzi.io/cluster: jiule}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: jiule., patternType: prefix}
        operations: [Create, Describe, Read, Write]
