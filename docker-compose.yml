# `docker compose up` runs topology/stations.yaml on Apache Kafka, with the demo's feed. See docs/docker.md.
name: kmerge

services:
  kafka:
    image: apache/kafka:4.3.1
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,SERVICES://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,SERVICES://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,SERVICES:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - topics:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 10s
      timeout: 20s
      retries: 12

  # A job's input topics must exist when it starts. A feed of no length creates them.
  topics:
    build: .
    command: [demo, --feed, "kafka:19092", --for, 0s]
    depends_on:
      kafka: {condition: service_healthy}

  kmerge:
    build: .
    command: [run, topology/stations.yaml, --bootstrap-server, "kafka:19092", --state-dir, /var/lib/kmerge, --http, "0.0.0.0:8080"]
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - state:/var/lib/kmerge
    restart: on-failure
    stop_grace_period: 30s
    depends_on:
      topics: {condition: service_completed_successfully}

  feeder:
    build: .
    command: [demo, --feed, "kafka:19092"]
    depends_on:
      kmerge: {condition: service_started}

  registry:
    profiles: [registry]
    image: confluentinc/cp-schema-registry:8.3.0
    ports:
      - 127.0.0.1:8081:8081
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:19092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1
    depends_on:
      kafka: {condition: service_healthy}

  prometheus:
    profiles: [prometheus]
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus:/etc/prometheus:ro
    depends_on:
      kmerge: {condition: service_started}

volumes:
  topics:
  state:
