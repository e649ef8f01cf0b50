# Every key that the last release's docs describe, and the ways of writing a value that it allowed.
starting_coins: 1_000_000
daily_top_up: {coins: 0x100, below: 100}
audit_seconds: 0.5
rooms:
  - &first
    id: first
    name: 第一场 🀄
    tables: 2
    banker_minimum: 5000
    banker_rounds: 3
    house_banks: yes
    house_coins: 9007199254740991
    ace_points: 6
    waiting_seconds: 0.01
    betting_seconds: 86400
    reveal_seconds: 1.2345
    minimum_bet: 1
    player_limit: 2
    area_limit: 3
    table_limit: 4
    queue_limit: 1
    grace_seconds: 1
    beacon: on
    bettor_minimum: 01000
    chips: [1, 2]
  - <<: *first
    id: a-room-whose-id-is-longer-than-a-name-may-be-abc
    name: ~
    tables: null
    area_limit:
    house_banks: No
accounts:
  guests: off
  passwords: False
  token_seconds: 60
  session_days: 7
  external: {issuer: a, audience: b, jwks_url: "https://site.example/keys", starting_grant: true,
    name_claim: nickname}
brand:
  name: 好运茶馆
  logo_file: logo.SVG
  felt_colour: "#1b3a6b"
  accent_colour: "#ABCDEF"
  chips: [500, 100, 100]
  support_url: https://site.example/help
  terms_url: https://site.example/terms
  coins_url: https://site.example/coins
crowd: {seats: false, player_list: false, phrases: false, leaderboards: false}
web:
  public_url: https://play.site.example
  allowed_origins: ["https://site.example"]
  embed_origins: ["https://site.example:8443"]
  trusted_proxies: [10.0.0.0/8, "::1"]
limits: {frame_bytes: 1024, body_bytes: 1024, json_depth: 3, messages_per_second: 1,
  message_burst: 1, requests_per_second: 1, sign_ups_per_minute: 1, sign_ins_per_minute: 1,
  sign_ins_per_name_per_minute: 1, connections: 1, connections_per_address: 1,
  connections_per_player: 1, tables_per_connection: 1, hello_seconds: 1, ping_seconds: 1,
  unsent_bytes: 4096, queued_bets: 1, page_size: 1, drain_seconds: 0}
operators:
  - name: shop
    scope: transfers
    ceiling: 5
    daily_ceiling: 50
    token_sha256: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
staff:
  approval_above: 1000
  support_daily_ceiling: 10
  sign_in: {issuer: "https://id.example", client_id: a, console_url: "https://admin.example",
    scopes: [email], groups: [{group: a, scope: support}], groups_claim: roles, name_claim: upn,
    session_hours: 1}
tracing: {endpoint: "http://collector:4318/v1/traces"}
beacon:
  relays: ["https://relay.example"]
  chain: {period: 30, genesis_time: 0}
grpc_tls: {authority_file: ca.crt, certificate_file: tls.crt, key_file: tls.key}
database: {pool_size: 2}
kafka: {servers: ["kafka:9092"], topic_prefix: a.b, partitions: 1, replication_factor: 1, tls: true,
  authority_file: ca.crt, sasl_mechanism: PLAIN, backlog_hours: 1}
peers: {table: ["table:1"], dealer: ["[::1]:2"], wallet: [127.0.0.1:3]}
