"""Everything that knows about NATS: subjects, the case log and work queues."""
