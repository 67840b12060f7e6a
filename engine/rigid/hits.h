// Contacts as the caller's hits, and the caller's hits as contacts.
#ifndef ORRERY_RIGID_HITS_H
#define ORRERY_RIGID_HITS_H

#include "rigid/rigid.h"

size_t rigid_list_hits(const orr_system *system, orr_hit *hits, size_t capacity);
bool rigid_add_hit(orr_system *system, uint32_t a, uint32_t b, const orr_hit *hit);
void rigid_remove_added_hits(orr_system *system);

#endif
