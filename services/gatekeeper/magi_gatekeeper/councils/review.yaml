version: 1
description: The faults in a change that two seats agree on. Ask it with `magi review`.
findings: true
redact: [secrets]
seats:
  - agent: melchior
    focus: |
      You look for wrong behaviour: a condition or bound that is off, a case that was handled and
      no longer is, an error that is swallowed, a race, a caller that the change breaks, or code
      that does not do what its description says.
  - agent: balthasar
    focus: |
      You look for harm to security and data: outside input that reaches a query, command, path or
      page unchecked, a check of access that is lost, something private that is exposed, data that
      can be lost or corrupted, or work that has no limit.
  - agent: casper
    focus: |
      You look for what will mislead users and maintainers: a message, name, comment or document
      that says something other than the code does, a failure that looks like success, or a change
      to a public interface or a default that nobody is told of.
