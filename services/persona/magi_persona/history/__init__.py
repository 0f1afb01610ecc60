"""Earlier turns and messages, as a model is shown them."""
