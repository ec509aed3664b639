if(DEADEYE_SERVICE)
  deadeye_test(runtime_test deadeye_runtime)
endif()
