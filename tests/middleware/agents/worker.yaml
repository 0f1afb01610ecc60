tools: ["task_tools:produce", "task_tools:hang"]
