# Copy this, and work through the checklist in docs/deploy.md. The names of the Secrets match
# deploy/examples/.

config:
  # Coins come from your platform, through the operator API.
  starting_coins: 0
  rooms:
    - {id: hall-1, beacon: true}
    - {id: hall-2, beacon: true, banker_minimum: 50000000}
  kafka:
    servers: ["jiule-kafka-bootstrap:9093"]
    tls: true
    sasl_mechanism: SCRAM-SHA-512
  web:
    # The addresses of your ingress controller's pods, and no others.
    trusted_proxies: ["10.0.0.0/8"]
  # Make each with `jiule admin new-token`.
  operators: []

existingSecret: jiule-keys

gateway:
  autoscaling: {enabled: true}
  resources:
    requests: {cpu: "1", memory: 1Gi}
table:
  replicas: 2
  resources:
    requests: {cpu: 500m}
dealer:
  replicas: 2
wallet:
  replicas: 2
  resources:
    requests: {cpu: 500m, memory: 512Mi}

postgresql:
  evaluation: false
  urlSecret: jiule-database-urls
  authoritySecret: jiule-db-ca

kafka:
  evaluation: false
  username: jiule
  passwordSecret: jiule
  authoritySecret: jiule-cluster-ca-cert

grpcTls:
  enabled: true
  authoritySecret: jiule-grpc-authority
  tableSecret: jiule-table-tls
  dealerSecret: jiule-dealer-tls
  walletSecret: jiule-wallet-tls

ingress:
  enabled: true
  host: play.example.com
  tlsSecret: jiule-public-tls

monitoring:
  serviceMonitor: true
  alerts: true
  dashboards: true
