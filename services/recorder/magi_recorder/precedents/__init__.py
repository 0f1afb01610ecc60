"""The index of precedents: keeping it, searching it, and finding how far it can be trusted."""
