"""NATS and JetStream: subjects, streams, and a log of bytes."""
