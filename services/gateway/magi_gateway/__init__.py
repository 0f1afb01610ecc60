"""Translates between the case log and HTTP, SSE and WebSocket."""
