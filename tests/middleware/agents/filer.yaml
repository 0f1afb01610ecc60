role: a keeper of files
role_description: You keep files.
tools: ["task_tools:produce", "task_tools:pay"]
policies: {pay: human}
middleware:
  - todos
  - files:
      mounts:
        /repo: $TEST_FOLDERS/repo
        /out: {folder: $TEST_FOLDERS/out, writable: true}
  - eviction
  - subagents: {max_steps: 4}
