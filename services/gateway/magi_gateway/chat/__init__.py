"""The AI SDK's UI message stream. A chat is a conversation, and an assistant message a case."""
