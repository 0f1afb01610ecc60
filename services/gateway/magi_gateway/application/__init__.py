"""What a caller can do, whichever wire format it came in."""
