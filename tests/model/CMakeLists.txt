solo_add_test(model_test SOURCES
  actions.cpp
  jobs.cpp
  ledger.cpp
  model_test.cpp
  program.cpp
  steps.cpp
  subject.cpp)

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(model_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # GCC takes an included source file for a header.
  target_compile_options(model_test PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
