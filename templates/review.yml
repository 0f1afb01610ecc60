# A GitLab CI job that reviews a merge request. docs/guides/pull-requests.md says how to include it.
spec:
  inputs:
    source:
      description: Where pip finds MAGI, such as git+https://HOST/PATH@COMMIT.
    stage:
      default: test
    fail-on:
      description: The least severity that fails the job.
      options: [low, medium, high]
      default: high
    max-cost:
      description: The most that one review may spend, in US dollars.
      default: ""
    exclude:
      description: Globs of the files to leave out, one on each line.
      default: ""
---
magi-review:
  stage: $[[ inputs.stage ]]
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  resource_group: magi-review-$CI_MERGE_REQUEST_IID
  variables:
    GIT_DEPTH: "0"
    SOURCE: $[[ inputs.source ]]
    FAIL_ON: $[[ inputs.fail-on ]]
    MAX_COST: $[[ inputs.max-cost ]]
    EXCLUDE: $[[ inputs.exclude ]]
  # With no server, the last review is in the data folder.
  cache:
    key: magi-review-$CI_MERGE_REQUEST_IID
    paths: [.magi-review]
    when: always
  before_script:
    # Outside the checkout, where no file of the change can configure the installer or MAGI.
    - cd "$(mktemp -d)"
    - pip install --quiet "$SOURCE"
  script:
    - |
      export MAGI_DATA_DIR="$CI_PROJECT_DIR/.magi-review"
      # A cache must be in the checkout, where the change could have put a review of its own.
      [ -z "$(git -C "$CI_PROJECT_DIR" ls-files .magi-review)" ] || rm -rf "$MAGI_DATA_DIR"
      flags=(--post --repo "$CI_PROJECT_DIR" --fail-on "$FAIL_ON")
      [ -z "$MAX_COST" ] || flags+=(--max-cost "$MAX_COST")
      while read -r glob; do
        [ -z "$glob" ] || flags+=(--exclude "$glob")
      done <<< "$EXCLUDE"
      magi review "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" "${flags[@]}"
