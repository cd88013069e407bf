solo_add_test(model_test SOURCES
  actions.cpp
  borrowing.cpp
  jobs.cpp
  ledger.cpp
  messages.cpp
  model_test.cpp
  nursery.cpp
  pacing.cpp
  program.cpp
  remotes.cpp
  steps.cpp
  subject.cpp)

solo_compile_as_one(model_test)
