description: Whether a release may go out.
seats:
  - {agent: melchior, weight: 2, name: chair}
  - {agent: balthasar, veto: true}
  - casper
stages: [{seats: [chair], approve_above: 0.99}, [balthasar, casper]]
instructions: |
  Weigh the rollback plan.
  Then: the rest.
approvers: {groups: sre, count: 2}
expires: {after: 2h}
notify: {mail: oncall@example.com}
