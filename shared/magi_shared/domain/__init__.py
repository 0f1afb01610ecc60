"""The rules: a case's states, how votes are counted, and what the inbox does. All pure."""
