"""Running the services: one to a process, or all of them on an embedded NATS server."""
