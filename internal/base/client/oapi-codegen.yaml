package: client
output: client.gen.go
generate:
  models: true
  client: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer-on-container-types: true
  skip-enum-validate: true
  # Only what the commands call.
  include-operation-ids: [listSkills, submitRegistry, importSessions, listCheckpoints, getRules, recordApplication]
