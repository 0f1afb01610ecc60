"""What the file tools work on: a case's own files, and the real folders mounted among them."""
