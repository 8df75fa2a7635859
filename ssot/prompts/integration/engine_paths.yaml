# Engine and orchestration code. Only a repair may change it, and only if the failure starts there.
- "{.github,.forgejo,.gitea,.circleci,.ci,ssot}/**"
- "**/{engine,orchestrator,orchestration}/**"
- "**/{engine,orchestrator,orchestration}.*"
