"""For writing an agent's tools and middleware. The names in `__all__` are all that is public."""

from magi_persona.runtime.interruptions import Stop, ToolError
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.models.vocabulary import Call, Message, Reasoning, Text, ToolCall, ToolResult

__all__ = [
    "Call",
    "Message",
    "Middleware",
    "Reasoning",
    "Run",
    "Stop",
    "Text",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolResult",
    "Use",
]
