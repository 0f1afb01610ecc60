# npx promptfoo@0.121.20 eval
description: Advice, graded by the council
prompts: ["{{advice}}"]
providers: [echo] # It gives the prompt back. Put your own model here.
tests:
  - vars:
      advice: Revoke the leaked key now, and then look for signs that it was used.
    assert:
      - type: javascript
        value: file://promptfoo_assertion.mjs
        config:
          criterion: It tells the user to revoke the key.
          council: default
