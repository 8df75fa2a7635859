# The users that a workflow may have, as kind × scope × authority. To use your
# product's own, put a file of this name in your registry's ssot/prompts/integration/.
- {kind: person, scope: public, authority: anonymous, example: A visitor who has not signed in}
- {kind: person, scope: own, authority: member, example: A customer with their own records}
- {kind: person, scope: team, authority: member, example: A colleague with shared records}
- {kind: person, scope: team, authority: admin, example: The owner of a team's account}
- {kind: person, scope: system, authority: operator, example: Support staff}
- {kind: person, scope: system, authority: admin, example: Whoever runs the product}
- {kind: service, scope: own, authority: member, example: A script with a customer's token}
- {kind: service, scope: team, authority: member, example: A team's integration}
- {kind: service, scope: system, authority: operator, example: A payment provider's webhook}
- {kind: job, scope: system, authority: operator, example: A scheduled task or a queue's worker}
