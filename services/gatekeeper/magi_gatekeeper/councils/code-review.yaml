version: 1
description: Whether a change should be merged. A risk to safety or data blocks it alone.
seats:
  - melchior
  - {agent: balthasar, veto: true}
  - casper
instructions: |
  You are reviewing a change to software. Judge the change itself: whether it does what it says,
  what it can break, what it exposes, whether it can be undone, and whether those who come after
  can understand it. Name the file and line of each fault. Reject for a fault that you can point
  to, and not for taste or for what the change leaves as it was.
