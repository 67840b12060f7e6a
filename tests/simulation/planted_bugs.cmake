# Shows that each check can fail. Each bug changes one line in a copy of a file of the server's, and
# its test passes only if the simulation, linked with that copy, fails the named check.
function(planted_bug name check file right wrong)
  set(source "${PROJECT_SOURCE_DIR}/server/${file}")
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/planted/${name}.c")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plant.cmake")
  file(CONFIGURE OUTPUT "${copy}.right" CONTENT "@right@" @ONLY)
  file(CONFIGURE OUTPUT "${copy}.wrong" CONTENT "@wrong@" @ONLY)
  add_custom_command(OUTPUT "${copy}"
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${source}" "-DOUTPUT=${copy}" -P "${script}"
    DEPENDS "${source}" "${copy}.right" "${copy}.wrong" "${script}"
    VERBATIM)
  # The linker takes nothing from a library that an object has already defined.
  add_executable(planted_${name} "${copy}")
  orrery_target(planted_${name})
  target_compile_options(planted_${name} PRIVATE -O0 -w)
  target_link_libraries(planted_${name} PRIVATE simulation)
  add_test(NAME simulation_finds_${name} COMMAND planted_${name} 1 500 ${check})
  set_tests_properties(simulation_finds_${name} PROPERTIES TIMEOUT 300)
endfunction()

planted_bug(a_resend_that_applies_again replies room/resend.c
  "sequence > from->last_sequence"
  "sequence >= from->last_sequence")

planted_bug(a_reply_before_its_commit durability net/storage/room_tape.c
  "if (!answered->awaits_storage && !is_behind_another(answered))"
  "if (!is_behind_another(answered))")

planted_bug(a_snapshot_that_is_skipped views net/connection/output.c
  "output_enqueue(self, sent->frame);"
  "if (sent->tick % 16 != 15) output_enqueue(self, sent->frame);")

planted_bug(a_command_in_another_room isolation net/connection/requests.c
  "posting_send(self, self->room, action, message)"
  "posting_send(self, action == ROOM_COMMAND ? self->hub->rooms.entries[0].room : self->room, action, message)")

planted_bug(snapshots_that_pile_up bounds net/connection/output.c
  "return output->writing || ack_window_is_full(&output->window);"
  "return ack_window_is_full(&output->window);")

planted_bug(a_room_that_never_mends_its_tape liveness net/storage/room_tape.c
  "hosted_room_regain_storage(self->owner);"
  "")

planted_bug(a_held_command_that_is_never_freed leaks room/held.c
  "room_request_free(request);"
  ";")
