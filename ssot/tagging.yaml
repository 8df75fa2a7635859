# yaml-language-server: $schema=schemas/tagging.schema.json
#
# How imported sessions get a domain and a task. A team's own rules are tried
# first, and one with the same id replaces ours. docs/import.md describes them.

# Each file that a session edits votes for the first domain that it fits.
# Files in docs/specs and docs/plans have no vote.
domains:
  - {id: docs, path: '(?i)\.(md|mdx|rst|adoc|txt)$'}
  - {id: infrastructure, path: '(?i)(^|/)(\.github|\.forgejo|\.circleci|deploy|helm|k8s|terraform)/|(^|/)(Dockerfile|Makefile|\.gitlab-ci\.yml|(docker-)?compose\.ya?ml)$|\.(tf|nix)$'}
  - {id: data, path: '(?i)\.(sql|ipynb|prisma)$|(^|/)migrations/'}
  - {id: frontend, path: '(?i)\.(tsx|jsx|vue|svelte|astro|css|scss|html|templ)$'}
  - {id: mobile, path: '(?i)\.(swift|dart)$|(^|/)(android|ios)/'}
  - {id: code, path: '(?i)\.(go|py|rs|java|kt|cs|rb|php|exs?|scala|[cm]?[jt]s|c|cc|cpp|h|hpp|zig|lua|sh)$'}

# The task is what the first rule that matches has captured.
tasks:
  - {id: ticket-in-branch, branch: '\b([A-Z][A-Z0-9]{1,9}-\d+)'}
  - {id: issue-in-branch, branch: '(?i)(?:^|/)(?:issue[-_/]?|gh-)?(\d{1,6})(?:[-_][a-z]|$)'}
  - {id: issue-in-prompt, prompt: '(?i)\b(?:issue|ticket) #?(\d+|[a-z][a-z0-9]{1,9}-\d+)\b|/issues/(\d+)|/(?:browse|issue)/([a-z][a-z0-9]+-\d+)'}
  - {id: plan-in-prompt, prompt: '\b(?:work)?plans/([\w.-]+)\.md'}
