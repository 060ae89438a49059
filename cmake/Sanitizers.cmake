set(GRAPHBSP_SANITIZE OFF CACHE STRING
  "ON for AddressSanitizer and UndefinedBehaviorSanitizer, or thread for ThreadSanitizer")

if(GRAPHBSP_SANITIZE STREQUAL "thread")
  set(sanitizers thread)
elseif(GRAPHBSP_SANITIZE)
  set(sanitizers address,undefined)
endif()

if(GRAPHBSP_SANITIZE)
  add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all -O1 -g1)
  add_compile_definitions(GRAPHBSP_SANITIZED _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${sanitizers})
endif()
