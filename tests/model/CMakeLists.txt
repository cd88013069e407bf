solo_add_test(model_test SOURCES
  actions.cpp
  jobs.cpp
  ledger.cpp
  model_test.cpp
  program.cpp
  steps.cpp
  subject.cpp)

solo_compile_as_one(model_test)
