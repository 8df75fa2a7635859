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
  include-operation-ids:
    [listSkills, getSkill, submitRegistry, importSessions, listCheckpoints, getRules, recordApplication,
    startRun, appendEvents, reportError, finishRun, getRun, listEvents, listSubjects, storeTrial, compareTrials]
