# Checks the registry in ssot/ on every pull request, asks for reviews of what
# one changes, and syncs each merge. Written by `runloft init`.
#
# It syncs once the variable RUNLOFT_SERVER is set, with two secrets:
#   RUNLOFT_PROPOSER_TOKEN  a token with the role proposer
#   RUNLOFT_CI_TOKEN        a token with the role ci
# Whoever can push a branch can read both. Set runs-on to a label of your runners.
name: runloft

on:
  pull_request:
  push:
    branches: ["main"]
  schedule:
    - cron: "17 4 * * 1,4" # a cache that is unused for a week is dropped

env:
  RUNLOFT_VERSION: latest # the cache is kept until this changes

jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 50 # enough to find a change's author, and to tell an older commit
          persist-credentials: false
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.runloft-bin
          key: runloft-${{ env.RUNLOFT_VERSION }}-${{ runner.os }}-${{ runner.arch }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - if: steps.cache.outputs.cache-hit != 'true'
        name: Build Runloft, once
        run: GOBIN=~/.runloft-bin go install "github.com/runloft/runloft@$RUNLOFT_VERSION"
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.runloft-bin
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Validate
        run: ~/.runloft-bin/runloft validate
      # A fork gets no secrets, and so no place in the inbox.
      - name: Propose
        if: vars.RUNLOFT_SERVER != '' && github.event.pull_request.head.repo.full_name == github.repository
        env:
          RUNLOFT_SERVER: ${{ vars.RUNLOFT_SERVER }}
          RUNLOFT_TOKEN: ${{ secrets.RUNLOFT_PROPOSER_TOKEN }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
          BRANCH: ${{ github.head_ref }}
          TITLE: ${{ github.event.pull_request.title }}
          URL: ${{ github.event.pull_request.html_url }}
        # Nor does a bot, such as Dependabot.
        run: test -z "$RUNLOFT_TOKEN" || ~/.runloft-bin/runloft sync --propose --author="$AUTHOR" --ref="$BRANCH" --reason="$TITLE" --url="$URL"

  sync:
    if: vars.RUNLOFT_SERVER != '' && github.event_name == 'push'
    needs: validate
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 50 # enough to find a change's author, and to tell an older commit
          persist-credentials: false
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.runloft-bin
          key: runloft-${{ env.RUNLOFT_VERSION }}-${{ runner.os }}-${{ runner.arch }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - if: steps.cache.outputs.cache-hit != 'true'
        name: Build Runloft, once
        run: GOBIN=~/.runloft-bin go install "github.com/runloft/runloft@$RUNLOFT_VERSION"
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.runloft-bin
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Sync
        env:
          RUNLOFT_SERVER: ${{ vars.RUNLOFT_SERVER }}
          RUNLOFT_TOKEN: ${{ secrets.RUNLOFT_CI_TOKEN }}
        run: ~/.runloft-bin/runloft sync

  # Scores the skills that a merge has changed. It needs the variable RUNLOFT_BENCH set to true, and
  # the secret ANTHROPIC_API_KEY, whose account pays for each task. A regression fails the job.
  bench:
    if: vars.RUNLOFT_BENCH == 'true'
    needs: sync
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 50 # enough to find a change's author, and to tell an older commit
          persist-credentials: false
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.runloft-bin
          key: runloft-${{ env.RUNLOFT_VERSION }}-${{ runner.os }}-${{ runner.arch }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - if: steps.cache.outputs.cache-hit != 'true'
        name: Build Runloft, once
        run: GOBIN=~/.runloft-bin go install "github.com/runloft/runloft@$RUNLOFT_VERSION"
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.runloft-bin
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - name: Install the sandbox and the agent
        run: |
          # The runner must allow user namespaces.
          apt-get update -qq && apt-get install -qq bubblewrap python3
          npm install --global @anthropic-ai/claude-code
      - name: Bench
        env:
          RUNLOFT_SERVER: ${{ vars.RUNLOFT_SERVER }}
          RUNLOFT_TOKEN: ${{ secrets.RUNLOFT_CI_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          BEFORE: ${{ github.event.before }}
        run: ~/.runloft-bin/runloft bench --provider claude --changed-since "$(git rev-parse -q --verify "$BEFORE^{commit}" || echo HEAD^)"
