name: MAGI review
description: Reviews a pull request with a council of three, and posts what two of them agree on.
inputs:
  token:
    description: The token that comments. It needs to write to pull requests.
    default: ${{ github.token }}
  fail-on:
    description: The least severity that fails the job, which is low, medium or high.
    default: high
  max-cost:
    description: The most that one review may spend, in US dollars.
    default: ""
  exclude:
    description: Globs of the files to leave out, one on each line.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    # Outside the checkout, where no file of the change can configure the installer or MAGI.
    - name: Install MAGI
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv magi-uv
        magi-uv/bin/pip install --quiet uv
        UV_PROJECT_ENVIRONMENT="$PWD/magi" magi-uv/bin/uv sync --quiet \
          --python "$PYTHON" --project "$GITHUB_ACTION_PATH"
    # With no server, the last review is in the data folder. A cache is never changed, so each
    # run saves a new one.
    - id: restore
      if: ${{ !env.MAGI_URL }}
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/magi-data
        key: magi-review-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: magi-review-${{ github.event.pull_request.number }}-
    - name: Review
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        GITEA_TOKEN: ${{ inputs.token }}
        MAGI_DATA_DIR: ${{ runner.temp }}/magi-data
        FAIL_ON: ${{ inputs.fail-on }}
        MAX_COST: ${{ inputs.max-cost }}
        EXCLUDE: ${{ inputs.exclude }}
      run: |
        flags=(--post --repo "$GITHUB_WORKSPACE" --fail-on "$FAIL_ON")
        [ -z "$MAX_COST" ] || flags+=(--max-cost "$MAX_COST")
        while read -r glob; do
          [ -z "$glob" ] || flags+=(--exclude "$glob")
        done <<< "$EXCLUDE"
        # The log shows what models wrote, and a runner obeys lines that start with two colons.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        magi/bin/magi review "${flags[@]}" 2>&1
    - if: ${{ !cancelled() && steps.restore.outputs.cache-primary-key }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/magi-data
        key: ${{ steps.restore.outputs.cache-primary-key }}
