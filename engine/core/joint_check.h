// Checking a joint's definition, and filling in its defaults.
#ifndef ORRERY_CORE_JOINT_CHECK_H
#define ORRERY_CORE_JOINT_CHECK_H

#include "core/checks.h"

/// Leaves no ORR_AUTO in what the kind reads, but for a ball's axis. Axes come out as unit vectors.
joint_record check_joint_def(checker *check, const orr_system *system, orr_joint_def *def);

/// The part of that which may change while the joint lives. The anchors are filled in already.
void check_joint_settings(checker *check, const orr_system *system, orr_joint_def *def);

static inline bool joint_is_link(orr_joint_kind kind)
{
    return kind == ORR_JOINT_ROD || kind == ORR_JOINT_CABLE;
}

static inline bool limit_is_set(const orr_limit *limit)
{
    return limit->min != -ORR_UNLIMITED || limit->max != ORR_UNLIMITED;
}

#endif
