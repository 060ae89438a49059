# cmake -DPROGRAM=... -DVERSION=... -DPAGE=... -P manual.cmake
# Makes the man page from the program's own help, so that the two cannot disagree.

set(ENV{ASAN_OPTIONS} detect_leaks=0)

function(help_of variable)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(add_section heading text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  file(APPEND ${PAGE} ".SH ${heading}\n.nf\n${text}\n.fi\n")
endfunction()

file(WRITE ${PAGE} ".TH GRAPHBSP 1 \"\" \"graphbsp ${VERSION}\"
.SH NAME
graphbsp \\- Personalized PageRank, random walks and graph analytics on MPI
")
help_of(overview)
add_section(DESCRIPTION "${overview}")

string(REGEX MATCHALL "\n  [a-z]+ " commands "${overview}")
foreach(command IN LISTS commands)
  string(STRIP "${command}" command)
  help_of(help ${command})
  string(FIND "${help}" "\nThe graph:" common_begin)
  if(command STREQUAL "ppr")
    string(SUBSTRING "${help}" ${common_begin} -1 common)
  endif()
  string(SUBSTRING "${help}" 0 ${common_begin} own)
  add_section("graphbsp ${command}" "${own}")
endforeach()
add_section("OPTIONS OF EVERY JOB"
  "As for ppr. Only ppr, recommend and walk take --part.\n${common}")
file(APPEND ${PAGE} ".SH SEE ALSO\n.BR mpirun (1),\nand the manual in share/doc/graphbsp.\n")
