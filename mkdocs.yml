site_name: MAGI
site_description: A self-hosted decision service
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]
plugins: [search]
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.superfences

nav:
  - index.md
  - Start: [start/first-ruling.md, start/first-gate.md, start/glossary.md]
  - Guides:
      - guides/models.md
      - guides/local-model.md
      - guides/gates.md
      - guides/review.md
      - guides/pull-requests.md
      - guides/guard.md
      - guides/frameworks.md
      - guides/councils.md
      - guides/ballots.md
      - guides/batches.md
      - guides/jobs.md
      - guides/trust.md
      - guides/precedents.md
      - guides/console.md
      - guides/conversations.md
      - guides/attachments.md
      - guides/history.md
      - guides/tasks.md
      - guides/agents.md
      - guides/approvals.md
      - guides/oversight.md
      - guides/mcp-tools.md
      - guides/inbox.md
      - guides/mcp.md
      - guides/ai-sdk.md
      - guides/replay.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/protocol.md
      - reference/settings.md
      - reference/model-behaviour.md
      - reference/middleware.md
  - Operate:
      - operate/deployment.md
      - operate/access.md
      - operate/sign-in.md
      - operate/monitoring.md
      - operate/webhooks.md
      - operate/notifications.md
      - operate/backup.md
      - operate/archive.md
      - operate/upgrading.md
      - operate/reliability.md
      - operate/capacity.md
  - Internals: [internals/architecture.md, internals/a-decision.md, internals/extending.md]
  - benchmarks.md
  - limitations.md
