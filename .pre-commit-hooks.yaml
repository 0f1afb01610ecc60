- id: magi-review
  name: MAGI review
  description: Reviews what is staged, and stops the commit unless the council approves.
  language: python
  entry: magi review --staged
  pass_filenames: false
  # A commit that only deletes files would otherwise go unreviewed.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
