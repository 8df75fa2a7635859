# yaml-language-server: $schema=schemas/repos.schema.json
#
# The repositories whose issues an agent may take to pull requests.
#
# repos:
#   - name: acme/shop
#     host: forgejo # or github; Gitea is forgejo too
#     url: https://git.example.com
#     token_env: SHOP_TOKEN # the variable's name, never the secret
#     trusted: [maintainer] # whose labels and words may direct an agent
#     agent: claude # or codex, pi, gemini, command
#     env: [ANTHROPIC_API_KEY] # passed to the agent, never to setup or verify
#     network: [api.anthropic.com] # all that the sandbox may reach
#     mounts: [/opt/go] # read-only, beside the system's folders
#     setup: go mod download
#     verify: go test ./...
#     gates: [spec] # spec, plan; none by default
repos: []
