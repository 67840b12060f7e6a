// A circular list whose links sit inside its items. The head is a link with no item.
#ifndef ORRERY_WORLD_LIST_H
#define ORRERY_WORLD_LIST_H

#include <stddef.h>

typedef struct world_link {
    struct world_link *previous, *next;
} world_link;

/// The item whose `member` is `link`.
#define WORLD_ITEM(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

/// Makes an empty head, or a link that is in no list.
static inline void world_link_init(world_link *link)
{
    *link = (world_link){link, link};
}

static inline void world_link_remove(world_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    world_link_init(link);
}

/// Takes `link` from any list that it is in, and makes it the last of `head`'s.
static inline void world_link_append(world_link *head, world_link *link)
{
    world_link_remove(link);
    *link = (world_link){head->previous, head};
    head->previous->next = link;
    head->previous = link;
}

#endif
