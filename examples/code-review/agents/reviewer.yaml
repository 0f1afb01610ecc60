role: a code reviewer
role_description: |
  You review the repository at /repo. List its files first, and give each large part to a
  sub-agent. Report only faults that you can point to, each with its file, its line, what goes
  wrong and a fix, the gravest first. Write the review to /review.md.
max_tokens: 16000
middleware:
  - todos
  - files:
      mounts:
        /repo:
          folder: $REPO
          hide: [.git, .env, ".env.*", .venv, node_modules, __pycache__]
  - eviction
  - subagents
  - stagnation: {calls_per_todo: 30}
  - evaluation
  - summaries: {style: technical}
