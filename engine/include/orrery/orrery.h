// The whole public API of liborrery. docs/engine.md is its guide.
#ifndef ORRERY_ORRERY_H
#define ORRERY_ORRERY_H

#include <orrery/base.h>
#include <orrery/body.h>
#include <orrery/character.h>
#include <orrery/ellipsoid.h>
#include <orrery/event.h>
#include <orrery/force.h>
#include <orrery/geometry.h>
#include <orrery/hit.h>
#include <orrery/impact.h>
#include <orrery/inertia.h>
#include <orrery/joint.h>
#include <orrery/material.h>
#include <orrery/numerics.h>
#include <orrery/plane.h>
#include <orrery/query.h>
#include <orrery/system.h>
#include <orrery/workspace.h>

#endif
