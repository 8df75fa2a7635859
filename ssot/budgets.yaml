# yaml-language-server: $schema=schemas/budgets.schema.json
#
# What one run may take before detection calls it an overrun. The first budget
# whose `repo` fits counts. A repository with none is held to its own usual.
#
#   - id: shop
#     repo: acme/shop # or acme/*; every repository if left out
#     max_cost_usd: 5
#     max_tokens: 4000000
#     max_duration_s: 1800
budgets: []
