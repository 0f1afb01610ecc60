version: 1
name: worker
role: the worker
role_description: |
  You carry long jobs through to their end. Plan before you act, keep what you learn in files
  rather than in your head, and check your work against the task before you call it done.
max_tokens: 16000
middleware:
  - todos
  - files
  - eviction
  - subagents
  - stagnation
  - evaluation
  - summaries
