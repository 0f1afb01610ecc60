"""What the guard knows of a tool call before any model is asked. Nothing here runs a command.

The hook imports the rules on every call, so they use the standard library and the parser alone.
"""
