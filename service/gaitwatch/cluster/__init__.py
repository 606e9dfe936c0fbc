"""Many machines: workers and API replicas that meet on NATS JetStream."""
