solo_add_compile_fail_test(job_shapes SOURCE job_shapes.cpp CASES
  CONTINUATION_AS_CHILD "a continuation, a shared handle or a spawned job is a root"
  BODY_WITHOUT_CONTEXT "a body must take its context as its first parameter"
  CONTEXT_BY_REFERENCE "a body takes its context by value"
  COROUTINE_AS_CALLBACK "nothing would await this callback"
  TWO_RELEASES "a wait takes one release"
  KEY_WITHOUT_EQUALITY "a key must be a value with =="
  INCOMPLETE_MATCH "match needs a case for each")

set(advice "bind it to a variable first")
solo_add_compile_fail_test(job_old_gcc SOURCE job_old_gcc.cpp OLD_GCC_ONLY CASES
  OPTIONS "${advice}"
  OWNING_BODY "${advice}"
  OWNING_CONTINUATION "${advice}"
  OWNING_ACTION "${advice}"
  OWNING_RELEASE "${advice}"
  OWNING_BRANCH "${advice}"
  ARRAY_OF_BRANCHES "${advice}"
  OWNING_EVENT_CALLBACK "${advice}"
  AGGREGATE_MESSAGE "${advice}"
  AGGREGATE_EVENT "${advice}")

solo_add_compile_fail_test(wait_shapes SOURCE waits.cpp CASES
  RETRY_OF_A_TASK "retry makes each attempt anew"
  TIMEOUT_OF_A_CHILD "with_timeout cannot stop a child")
solo_add_compile_fail_test(wait_old_gcc SOURCE waits.cpp OLD_GCC_ONLY CASES
  BRACED_POLICY "${advice}"
  OWNING_TIMED_ACTION "${advice}")
