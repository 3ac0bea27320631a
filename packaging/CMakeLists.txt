install(TARGETS perfscope)
