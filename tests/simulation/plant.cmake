# Copies SOURCE to OUTPUT, with the text in OUTPUT.right replaced by that in OUTPUT.wrong.
file(READ "${SOURCE}" text)
file(READ "${OUTPUT}.right" right)
file(READ "${OUTPUT}.wrong" wrong)
string(FIND "${text}" "${right}" first)
string(FIND "${text}" "${right}" last REVERSE)
if(first EQUAL -1 OR NOT first EQUAL last)
  # The test fails, and not the build, which would hide every other result.
  set(complaint "${SOURCE} no longer has just one place for this bug: see planted_bugs.cmake")
  message(WARNING "${complaint}")
  string(APPEND text "#include <stdio.h>\n#include <stdlib.h>\n"
    "__attribute__((constructor)) static void complain(void)\n"
    "{\n    puts(\"${complaint}\");\n    exit(1);\n}\n")
else()
  string(REPLACE "${right}" "${wrong}" text "${text}")
endif()
file(WRITE "${OUTPUT}" "${text}")
