"""What makes a program a MAGI service: queues, workers, probes and a clean shutdown."""
